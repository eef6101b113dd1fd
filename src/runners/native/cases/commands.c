/* Paths into the copy are spelt as those of the user's own files. */
#include "runners/native/cases/commands.h"

#include "base/files.h"
#include "base/shell.h"
#include "runners/native/build/own_build.h"
#include "runners/native/cases/parameters.h"
#include "runners/native/cases/pattern.h"

#include <string.h>

enum { LONGEST_NAME = 160, SHORTEST_SECRET = 6 };

static char *path_of(const Start *start, const char *word) {
    return g_canonicalize_filename(word,
                                   g_path_is_absolute(start->command.folder) ? start->command.folder : "/");
}

/* A word that is short or has no digit is no key, and is a password only if a variable holds it. */
static bool may_show(const Start *start, const char *word, const char *printed) {
    g_autofree char *path = path_of(start, word);
    if (strlen(word) < SHORTEST_SECRET || g_file_test(path, G_FILE_TEST_EXISTS) || strstr(printed, word)) {
        return true;
    }
    for (unsigned i = 0; i < start->command.environment->len; i++) {
        const char *value = strchrnul(start->command.environment->pdata[i], '=');
        if (strlen(value) > SHORTEST_SECRET && value[1] != '/' && value[1] != '.' &&
            strstr(word, value + 1)) {
            return false;
        }
    }
    return !pattern_matches("(?=[\\w+-]*\\d[\\w+-]*\\d)[\\w+-]{16,}|://\\S+@", word) || word[0] == '/';
}

/* libtool keeps the real program in .libs, and a script that can start it above that. */
static char *program_path(const Start *start) {
    const char *word = start->command.arguments->len ? start->command.arguments->pdata[0] : "";
    g_autofree char *path = strchr(word, '/') ? path_of(start, word) : g_strdup(word);
    return pattern_replace("/\\.libs/(lt-)?(?=[^/]*$)", path, "/");
}

static char *shown_argument(const Build *build, const Start *start, const char *word, const char *printed) {
    if (!may_show(start, word, printed)) {
        return g_strdup("...");
    }
    g_autofree char *path = path_of(start, word);
    g_autofree char *shown = build_shorten_paths(
        build, strchr(word, '/') && path_below(path, build->folder) && g_file_test(path, G_FILE_TEST_EXISTS)
                   ? path
                   : word);
    /* A temporary file has another name in each run. */
    return pattern_replace("^/(var/)?tmp/\\S+|\\btmp\\.\\w{6,}", shown, "TMP");
}

/* The file of the project with which its parent was started, as a script's is; or NULL. */
static char *parents_file(const Build *build, const Start *start) {
    const Command *parent = start->ancestors->len ? &g_array_index(start->ancestors, Command, 0) : NULL;
    if (!parent || parent->arguments->len < 2 || !g_path_is_absolute(parent->folder)) {
        return NULL;
    }
    g_autofree char *path =
        g_canonicalize_filename(parent->arguments->pdata[parent->arguments->len - 1], parent->folder);
    g_autofree char *original = build_original_path(build, path);
    bool is_own = path_below(path, build->folder) && g_file_test(original, G_FILE_TEST_IS_REGULAR);
    return is_own ? g_strdup(build_short_path(build, original)) : NULL;
}

char *start_name(const Build *build, const Start *start, const char *printed) {
    g_autofree char *program = program_path(start);
    const char *in_tree = path_below(program, build->tree);
    g_autofree char *short_path = build_shorten_paths(build, in_tree ? in_tree : program);
    GString *name = g_string_new(*short_path ? short_path : "test");
    for (unsigned i = 1; i < start->command.arguments->len && name->len < LONGEST_NAME; i++) {
        g_autofree char *shown = shown_argument(build, start, start->command.arguments->pdata[i], printed);
        g_string_append(g_string_append_c(name, ' '), g_strdelimit(shown, "\n\t", ' '));
    }
    /* What is fed to a program tells its tests apart, and that cannot be seen. */
    g_autofree char *feeder =
        start->input && start->command.arguments->len == 1 ? parents_file(build, start) : NULL;
    if (feeder) {
        g_string_append_printf(name, " (%s)", feeder);
    }
    return g_string_free(g_string_truncate(name, LONGEST_NAME), FALSE);
}

void case_describe_start(const Build *build, Case *self, const char *printed) {
    const Start *start = self->starts->pdata[0];
    if (start->command.arguments->len < 2 || self->parameters->len > 0 || self->input) {
        return;
    }
    char **words = (char **)start->command.arguments->pdata + 1;
    g_autoptr(GPtrArray) shown = g_ptr_array_new_null_terminated(1, g_free, TRUE);
    for (char **word = words; *word; word++) {
        g_ptr_array_add(shown, shown_argument(build, start, *word, printed));
    }
    parameters_from_arguments(self->parameters, (char **)shown->pdata);
    g_autofree char *input =
        g_path_is_absolute(start->command.folder) ? first_file_argument(words, start->command.folder) : NULL;
    self->input = input ? build_original_path(build, input) : NULL;
}

/* A program of the project as it is reached from `folder`, so that the command suits any checkout; or NULL.
 */
static char *program_from(const char *root, const char *folder, const char *program) {
    g_autofree char *above = g_strdup(folder);
    g_autoptr(GString) steps = g_string_new(NULL);
    while (!path_below(program, above) && path_below(above, root)) {
        *strrchr(above, '/') = '\0';
        g_string_append(steps, "../");
    }
    const char *below = path_below(program, above);
    return below ? g_strconcat(steps->len ? steps->str : "./", below, NULL) : NULL;
}

char *command_in_folder(const Build *build, const char *folder, const char *settings, char *const *words) {
    g_autofree char *own_folder = own_build_paths(build, folder);
    g_autofree char *own_settings = own_build_paths(build, settings ?: "");
    g_autoptr(GString) line = g_string_new(own_settings);
    if (!g_str_equal(own_folder, build->job->options->root)) {
        shell_append(line, "env");
        shell_append(line, "-C");
        shell_append(line, build_short_path(build, own_folder));
    }
    for (char *const *word = words; *word; word++) {
        g_autofree char *own = own_build_paths(build, *word);
        g_autofree char *local = word == words && g_path_is_absolute(own)
                                     ? program_from(build->job->options->root, own_folder, own)
                                     : NULL;
        shell_append(line, local ?: own);
    }
    return g_strdup(line->str);
}

/* Adds the settings that the runner gave the process. Returns false if one cannot be shown. */
static bool add_settings(const Build *build, const Start *start, bool is_libtools, GString *settings) {
    for (unsigned i = 0; i < start->command.environment->len; i++) {
        const char *setting = start->command.environment->pdata[i], *value = strchrnul(setting, '=');
        if (!*value || g_strv_contains((const char *const *)build->environment, setting) ||
            pattern_matches("^(FAULTLINE_\\w+|(GNU)?MAKE\\w*|MFLAGS|(OLD)?PWD|SHLVL|_|CTEST_\\w+|MESON_\\w+|"
                            "MALLOC_PERTURB_|"
                            "BIN_SH|DUALCASE|GTEST_FILTER|LINES|COLUMNS)=",
                            setting) ||
            (is_libtools && pattern_matches("^(LD_LIBRARY_)?PATH=", setting))) {
            continue;
        }
        if (!pattern_matches("^\\w+=([\\w.]{0,5}|[./]+|/[\\w./:+-]*)$", setting)) {
            return false;
        }
        g_string_append_printf(settings, "%s%s", settings->len ? " " : "", setting);
    }
    return true;
}

char *start_command(const Build *build, const Start *start, const char *argument, const char *printed) {
    const GPtrArray *given = start->command.arguments;
    g_autoptr(GString) settings = g_string_new(NULL);
    if (given->len == 0 || !g_file_test(start->command.folder, G_FILE_TEST_IS_DIR) ||
        !add_settings(build, start, strstr(given->pdata[0], "/.libs/"), settings)) {
        return NULL;
    }
    g_autoptr(GPtrArray) words = g_ptr_array_new_null_terminated(given->len, g_free, TRUE);
    g_ptr_array_add(words, program_path(start));
    for (unsigned i = 1; i < given->len; i++) {
        if (!may_show(start, given->pdata[i], printed)) {
            return NULL;
        }
        g_ptr_array_add(words, g_strdup(given->pdata[i]));
    }
    if (argument) {
        g_ptr_array_add(words, g_strdup(argument));
    }
    g_autofree char *program = g_find_program_in_path(words->pdata[0]);
    return program ? command_in_folder(build, start->command.folder, settings->str, (char **)words->pdata)
                   : NULL;
}

char *command_after_build(const Build *build, const Case *test, const char *command) {
    g_autoptr(GPtrArray) programs = g_ptr_array_new_with_free_func(g_free);
    for (unsigned i = 0; i < test->starts->len; i++) {
        g_autofree char *path = program_path(test->starts->pdata[i]);
        if (!g_ptr_array_find_with_equal_func(programs, path, g_str_equal, NULL)) {
            g_ptr_array_add(programs, g_steal_pointer(&path));
        }
    }
    GString *line = g_string_new(NULL);
    build->own_steps(build, programs, line);
    if (!*command && g_str_has_suffix(line->str, " && ")) {
        g_string_truncate(line, line->len - strlen(" && "));
    }
    return g_string_free(g_string_append(line, command), FALSE);
}
