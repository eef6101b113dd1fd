/* The stored line is read back by the same table of options that wrote it. */
#include "cli/suite_options.h"

#include "base/shell.h"
#include "cli/command.h"
#include "collect/run.h"

GOptionEntry *suite_entries(RunOptions *options) {
    const GOptionEntry entries[] = {
        {"runner", 0, 0, G_OPTION_ARG_FILENAME, &options->runner, "Use this runner, not the one detected",
         "NAME"},
        {"build", 0, 0, G_OPTION_ARG_FILENAME, &options->build, "Build with this shell command", "COMMAND"},
        {"configure", 0, 0, G_OPTION_ARG_FILENAME, &options->configure,
         "More arguments for cmake or meson setup", "WORDS"},
        {"split", 0, 0, G_OPTION_ARG_FILENAME, &options->split,
         "Run the programs of known C and C++ frameworks as single 'cases' (default), or 'none'", "MODE"},
        {"each", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &options->inputs,
         "Run the command once for each of these files, as {} or on standard input", "GLOB"},
        {"table", 0, 0, G_OPTION_ARG_FILENAME, &options->table,
         "Run the command once for each row of this CSV file, with {COLUMN} filled in", "FILE"},
        {"stdin", 0, 0, G_OPTION_ARG_FILENAME, &options->standard_input,
         "Give the command this file as standard input, such as '{base}.in'", "FILE"},
        {"expect", 0, 0, G_OPTION_ARG_FILENAME, &options->expect,
         "Compare the command's output with this file, such as '{base}.out'", "FILE"},
        {"reference", 0, 0, G_OPTION_ARG_FILENAME, &options->reference,
         "Compare the command's output and status with this program's", "COMMAND"},
        {"include", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &options->include,
         "Rank these files, though they look like tests or third-party code", "GLOB"},
        {"exclude", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &options->exclude, "Do not rank these files", "GLOB"},
        {0},
    };
    return g_memdup2(entries, sizeof entries);
}

static void clear_values(const GOptionEntry *entries) {
    for (; entries->long_name; entries++) {
        if (entries->arg == G_OPTION_ARG_FILENAME_ARRAY) {
            g_clear_pointer((char ***)entries->arg_data, g_strfreev);
        } else {
            g_clear_pointer((char **)entries->arg_data, g_free);
        }
    }
}

void run_options_clear(RunOptions *options) {
    g_autofree GOptionEntry *entries = suite_entries(options);
    clear_values(entries);
    g_strfreev(options->command);
    g_free(options->root);
    g_free(options->suite);
}

char *spell_suite(const GOptionEntry *entries, char *const *command) {
    GString *line = g_string_new(NULL);
    for (; entries->long_name; entries++) {
        bool is_list = entries->arg == G_OPTION_ARG_FILENAME_ARRAY;
        char *const *values = is_list ? *(char ***)entries->arg_data : entries->arg_data;
        for (size_t i = 0; values && (is_list || i == 0) && values[i]; i++) {
            g_autofree char *word = g_strconcat("--", entries->long_name, "=", values[i], NULL);
            shell_append(line, word);
        }
    }
    for (size_t i = 0; command && command[i]; i++) {
        if (i == 0) {
            shell_append(line, "--");
        }
        shell_append(line, command[i]);
    }
    return g_string_free(line, false);
}

static GStrv split_suite(const char *suite) {
    g_autofree char *line = g_strconcat("run ", suite, NULL);
    GStrv words = NULL;
    return g_shell_parse_argv(line, NULL, &words, NULL) ? words : g_new0(char *, 1);
}

bool recall_suite(Feedback *feedback, RunOptions *options, const GOptionEntry *entries, GError **error) {
    g_autofree char *earlier = options->command ? NULL : collect_earlier_suite(options);
    if (!earlier || g_str_equal(earlier, options->suite)) {
        return true;
    }
    g_auto(GStrv) given = split_suite(options->suite);
    g_auto(GStrv) words = split_suite(earlier);
    for (char **word = given; *word; word++) {
        if (!g_strv_contains((const char **)words, *word)) {
            return true;
        }
    }
    feedback_remark(feedback, "As before: faultline run %s", earlier);
    g_free(options->suite);
    options->suite = g_steal_pointer(&earlier);
    clear_values(entries);
    options->command = split_trailing(words);
    g_autoptr(GOptionContext) context = g_option_context_new(NULL);
    g_option_context_add_main_entries(context, entries, NULL);
    return g_option_context_parse_strv(context, &words, error);
}
