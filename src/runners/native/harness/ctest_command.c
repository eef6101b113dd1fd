/* The user's arguments are passed on, so that CTest itself applies them. */
#include "runners/native/harness/ctest_command.h"

#include "base/files.h"
#include "base/walk.h"
#include "runners/native/cases/pattern.h"

enum { LONGEST_PATTERN = 16000 }; /* that CTest can compile */

char **ctest_arguments(const Build *build, const char *configuration) {
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    g_strv_builder_add(words, "ctest");
    char *const *given = command_arguments(build->job->options, "ctest");
    for (char *const *word = given; word && *word; word++) {
        if (pattern_matches("^(--test-dir|--output-junit|-O|--output-log)$", *word)) {
            word += word[1] != NULL;
        } else if (!pattern_matches("^(-VV?|--(extra-)?verbose|-Q|--quiet|--progress|--debug|--output-on-"
                                    "failure|--rerun-failed|"
                                    "--(test-dir|output-junit)=.*)$",
                                    *word)) {
            g_strv_builder_add(words, *word);
        }
    }
    if (configuration && !command_option(given, "-C") && !command_option(given, "--build-config")) {
        g_strv_builder_add_many(words, "-C", configuration, NULL);
    }
    return g_strv_builder_end(words);
}

char *ctest_folder(const Build *build) {
    const RunOptions *options = build->job->options;
    const char *named = command_option(command_arguments(options, "ctest"), "--test-dir");
    g_autofree char *moved = named ? build_relocate(build, named) : NULL;
    g_autofree char *folder = moved ? g_canonicalize_filename(moved, build->folder) : NULL;
    if (folder && path_below(folder, build->folder) && folder_holds(folder, "CTestTestfile.cmake")) {
        return g_steal_pointer(&folder);
    }
    for (const char *const *depth = (const char *[]){"", "*/", "*/*/", NULL}; *depth; depth++) {
        g_autofree char *pattern = g_strconcat(*depth, "CTestTestfile.cmake", NULL);
        g_autoptr(GPtrArray) found = files_matching(build->tree, pattern);
        for (unsigned i = 0; i < found->len; i++) {
            if (!pattern_matches("/(_deps|third.?party|extern\\w*|vendor)/",
                                 path_below(found->pdata[i], build->tree) - 1)) {
                return g_path_get_dirname(found->pdata[i]);
            }
        }
    }
    return NULL;
}

void ctest_add_name_pattern(GString *pattern, const char *name) {
    g_autofree char *escaped = pattern_replace("[][(){}^$.|?*+\\\\]", name, "\\\\\\0");
    g_string_append_printf(pattern, "%s^%s$", pattern->len ? "|" : "", escaped);
}

char **ctest_command(char **arguments, int job_count, const GPtrArray *names) {
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    g_strv_builder_addv(words, (const char **)arguments);
    g_strv_builder_add(words, "--output-on-failure");
    g_autofree char *jobs = g_strdup_printf("-j%d", job_count);
    g_autofree char *given = g_strjoinv(" ", arguments);
    if (job_count > 1 && !pattern_matches(" (-j|--parallel)", given) && !g_getenv("CTEST_PARALLEL_LEVEL")) {
        g_strv_builder_add(words, jobs);
    }
    g_autoptr(GString) pattern = g_string_new(NULL);
    for (unsigned i = 0; names && i < names->len; i++) {
        ctest_add_name_pattern(pattern, names->pdata[i]);
    }
    /* -I counts among the tests that -R leaves. */
    if (names && pattern->len < LONGEST_PATTERN &&
        !pattern_matches(" (-I|--tests-information|-U|--union)", given)) {
        g_strv_builder_add_many(words, "-R", pattern->str, NULL);
    }
    return g_strv_builder_end(words);
}
