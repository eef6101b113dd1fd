/* Each test has a command that runs it alone. Those of one runner differ in a single word, which names the
 * test. */
#include "experiment/order_command.h"

#include <string.h>

#include "base/shell.h"
#include "spectrum/spectrum.h"

/* How a runner's option takes several tests, where it is not by being given twice. */
static const char *list_separator(const char *word) {
    static const char *const separators[][2] = {
        {"-Dtest=", ","}, {"-Dit.test=", ","}, {"--gtest_filter=", ":"}, {"TESTS=", " "}};
    for (size_t i = 0; i < G_N_ELEMENTS(separators); i++) {
        if (g_str_has_prefix(word, separators[i][0])) {
            return separators[i][1];
        }
    }
    return NULL;
}

/* The length of the steps before the last, such as a build. */
static size_t lead_length(const char *command) {
    const char *last = g_strrstr(command, " && ");
    return last ? (size_t)(last - command) + strlen(" && ") : 0;
}

/* Joins the tests' own commands, which differ in one word of their last step. NULL if they differ in more. */
static char *join_commands(const GPtrArray *tests) {
    g_auto(GStrv) first = NULL;
    g_autoptr(GPtrArray) choices = g_ptr_array_new_with_free_func(g_free);
    guint place = G_MAXUINT;
    const char *model = ((Test *)tests->pdata[0])->rerun;
    size_t lead = model ? lead_length(model) : 0;
    bool is_enclosed = lead > 0 && *model == '(' && g_str_has_suffix(model, ")");
    for (guint i = 0; i < tests->len; i++) {
        const char *command = ((Test *)tests->pdata[i])->rerun;
        g_autofree char *last = command && strncmp(command, model, lead) == 0
                                    ? g_strndup(command + lead, strlen(command + lead) - is_enclosed)
                                    : NULL;
        g_auto(GStrv) words = NULL;
        if (!last || !g_shell_parse_argv(last, NULL, &words, NULL) ||
            (first && g_strv_length(words) != g_strv_length(first))) {
            return NULL;
        }
        for (guint k = 0; first && words[k]; k++) {
            if (!g_str_equal(words[k], first[k])) {
                if (place != G_MAXUINT && place != k) {
                    return NULL;
                }
                place = k;
                g_ptr_array_add(choices, g_strdup(words[k]));
            }
        }
        first = first ? first : g_steal_pointer(&words);
    }
    if (choices->len == 0 || place == 0 || (place == 3 && g_str_equal(first[0], "env"))) {
        return NULL;
    }
    const char *before = first[place - 1];
    bool is_pattern = g_str_equal(before, "-run") || g_str_equal(before, "-t") || g_str_equal(before, "-R");
    const char *separator = is_pattern ? "|" : list_separator(first[place]);
    GString *line = g_string_new(NULL);
    for (guint k = 0; first[k]; k++) {
        g_autoptr(GString) word = g_string_new(first[k]);
        for (guint i = 0; k == place && i < choices->len; i++) {
            const char *choice = choices->pdata[i];
            if (separator) {
                g_string_append_printf(word, "%s%s", separator,
                                       is_pattern            ? choice
                                       : strchr(choice, '=') ? strchr(choice, '=') + 1
                                                             : choice);
                continue;
            }
            shell_append(line, word->str);
            if (g_str_equal(before, "--tests") || g_str_has_prefix(before, "--select")) {
                shell_append(line, before);
            }
            g_string_assign(word, choice);
        }
        shell_append(line, word->str);
    }
    g_string_append(line, is_enclosed ? ")" : "");
    return g_string_free(g_string_prepend_len(line, model, (gssize)lead), false);
}

/* Tests that are programs of their own share only files, so they may as well run one after another. */
static char *chain_commands(const GPtrArray *tests) {
    g_autoptr(GString) line = g_string_new(NULL);
    for (guint i = 0; i < tests->len; i++) {
        const char *command = ((Test *)tests->pdata[i])->rerun;
        if (!command) {
            return NULL;
        }
        if (i == 0 || !g_str_equal(command, ((Test *)tests->pdata[i - 1])->rerun)) {
            g_string_append_printf(line, "%s(%s)", i ? "; " : "", command);
        }
    }
    return g_strdup(line->str);
}

char *order_command(const GPtrArray *tests) {
    char *joined = join_commands(tests);
    return joined ? joined : chain_commands(tests);
}
