/* Make is asked to print its rules, without running any. */
#include "runners/native/build/make_targets.h"

#include "base/files.h"
#include "base/process.h"
#include "base/walk.h"
#include "runners/native/build/systems.h"
#include "runners/native/cases/pattern.h"

#include <string.h>

bool is_automake(const Build *build) {
    return folder_holds(build->folder, "Makefile.am") && folder_holds(build->tree, "config.status");
}

static void add_command(GPtrArray *commands, const char *folder, const char *target) {
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    g_strv_builder_add_many(words, "make", folder ? "-C" : NULL, folder, NULL);
    g_strv_builder_add_many(words, target, NULL);
    g_ptr_array_add(commands, g_strv_builder_end(words));
}

/* A target called `check` may be a linter's. Returns whether there is a Makefile in the folder, which is NULL
 * for the tree. */
static bool add_targets(const Build *build, const char *folder, GPtrArray *commands) {
    g_autofree char *path = g_build_filename(build->tree, folder, NULL);
    g_autoptr(GPtrArray) makefiles = files_matching(path, MAKEFILES);
    ProcessSpec question = {(const char *[]){"make", "-pqr", "faultline-no-such-target", NULL},
                            (const char *const *)build->environment, path};
    g_autoptr(GString) rules = g_string_new(NULL);
    if (makefiles->len == 0 ||
        !process_capture(&question, RUN_DEFAULT_TIMEOUT, rules, NULL, &(ProcessEnd){0}, NULL)) {
        return false;
    }
    for (const char *const *target = (const char *[]){TEST_TARGETS, NULL}; *target; target++) {
        g_autofree char *opening = g_strdup_printf("\n\n%s:", *target);
        const char *start = strstr(rules->str, opening), *end = start ? strstr(start + 2, "\n\n") : NULL;
        g_autofree char *rule = end ? g_strndup(start, end - start) : NULL;
        if (rule &&
            !pattern_matches(
                "\\n\\t.*\\b(cppcheck|splint|clang-tidy|clang-format|scan-build|sparse|checkpatch)\\b",
                rule)) {
            add_command(commands, folder, *target);
        }
    }
    return true;
}

GPtrArray *make_test_commands(const Build *build) {
    GPtrArray *commands = g_ptr_array_new_with_free_func((GDestroyNotify)g_strfreev);
    if (is_automake(build)) {
        add_command(commands, NULL, "check");
        return commands;
    }
    bool has_makefile = add_targets(build, NULL, commands);
    bool has_target = commands->len > 0;
    for (const char *const *folder = (const char *[]){"test", "tests", "../test", "../tests", NULL};
         *folder && !has_target; folder++) {
        g_autofree char *path = g_canonicalize_filename(*folder, build->tree);
        if (path_below(path, build->folder) && add_targets(build, *folder, commands)) {
            add_command(commands, *folder, NULL);
        }
    }
    /* The default target may run them. */
    if (has_makefile && commands->len == 0 && !build->job->options->build) {
        add_command(commands, NULL, NULL);
    }
    return commands;
}
