/* Values are put in once and never read again, so no value can act as a placeholder or as shell syntax. */
#include "runners/native/inputs/template.h"

#include <string.h>

/* Follows a shell's quoting through one character of a script. `open` holds the quotes, brackets and
 * backslash that are open there, the innermost last: within "$(...)" quoting starts afresh. */
static void follow_quoting(GString *open, char before, char c) {
    char inner = open->len ? open->str[open->len - 1] : '\0';
    if (inner == '\\' || c == (inner == '(' ? ')' : inner)) {
        g_string_truncate(open, open->len - 1);
    } else if (inner != '\'' &&
               (strchr(inner == '"' ? "\\`" : "\\`\"'(", c) || (before == '$' && c == '('))) {
        g_string_append_c(open, c);
    }
}

/* Closes the open quote round the value. The shell takes one layer of backslashes off what is in backquotes.
 */
static void append_quoted(GString *script, const char *open, const char *value) {
    const char *quote = g_str_has_suffix(open, "\"") ? "\"" : g_str_has_suffix(open, "'") ? "'" : "";
    const char *escaped = strstr(open, "\"`") ? "\\`$\"" : strchr(open, '`') ? "\\`$" : "";
    g_autofree char *quoted = g_shell_quote(value);
    g_string_append(script, quote);
    for (const char *at = quoted; *at; at++) {
        g_string_append_c(g_string_append(script, strchr(escaped, *at) ? "\\" : ""), *at);
    }
    g_string_append(script, quote);
}

static char *fill(const char *text, bool is_script, TemplateLookup lookup, void *data) {
    GString *filled = g_string_new(NULL);
    g_autoptr(GString) open = g_string_new(NULL);
    for (const char *at = text; *at; at++) {
        char before = at > text ? at[-1] : '\0';
        bool opens = *at == '{' && !(is_script && (before == '$' || g_str_has_suffix(open->str, "\\")));
        size_t length = opens ? strcspn(at + 1, "{}") : 0;
        g_autofree char *name = opens && at[length + 1] == '}' ? g_strndup(at + 1, length) : NULL;
        const char *value = name ? lookup(name, data) : NULL;
        if (!value) {
            follow_quoting(open, before, *at);
            g_string_append_c(filled, *at);
            continue;
        }
        at += length + 1;
        if (is_script) {
            append_quoted(filled, open->str, value);
        } else {
            g_string_append(filled, value);
        }
    }
    return g_string_free(filled, FALSE);
}

char *template_fill(const char *text, TemplateLookup lookup, void *data) {
    return fill(text, false, lookup, data);
}

static bool is_script(char *const *words, char *const *word) {
    if (word < words + 2 || word[-1][0] != '-' || word[-1][1] == '-' || !g_str_has_suffix(word[-1], "c")) {
        return false;
    }
    for (char *const *before = words; before < word; before++) {
        if (g_regex_match_simple("(^|/)(|ba|da|k|z)sh$", *before, G_REGEX_RAW, 0)) {
            return true;
        }
    }
    return false;
}

char **template_fill_command(char *const *words, TemplateLookup lookup, void *data, GError **error) {
    g_autoptr(GStrvBuilder) command = g_strv_builder_new();
    for (char *const *word = words; *word; word++) {
        bool spreads = **word == '{' && g_str_has_suffix(*word, "...}");
        g_autofree char *name = spreads ? g_strndup(*word + 1, strlen(*word) - strlen("{...}")) : NULL;
        const char *value = name ? lookup(name, data) : NULL;
        g_auto(GStrv) parts = NULL;
        if (!value) {
            g_autofree char *filled = fill(*word, is_script(words, word), lookup, data);
            g_strv_builder_add(command, filled);
        } else if (value[strspn(value, " \t\n")]) {
            if (!g_shell_parse_argv(value, NULL, &parts, error)) {
                return NULL;
            }
            g_strv_builder_addv(command, (const char **)parts);
        }
    }
    return g_strv_builder_end(command);
}
