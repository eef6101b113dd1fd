/* Values are put in once and never read again, so no value can act as a placeholder or as shell syntax. */
#include "collect/native/template.h"

#include <string.h>

/* Follows a shell's quoting through one character of a script. */
static char quote_after(char quote, const char *at, const char *start) {
    bool escaped = at > start && at[-1] == '\\' && quote != '\'';
    return escaped || (*at != '"' && *at != '\'') ? quote : !quote ? *at : quote == *at ? '\0' : quote;
}

static char *fill(const char *text, bool is_script, TemplateLookup lookup, void *data) {
    GString *filled = g_string_new(NULL);
    char quote = '\0';
    for (const char *at = text; *at; at++) {
        bool opens = *at == '{' && !(is_script && at > text && at[-1] == '$');
        size_t length = opens ? strcspn(at + 1, "{}") : 0;
        g_autofree char *name = opens && at[length + 1] == '}' ? g_strndup(at + 1, length) : NULL;
        const char *value = name ? lookup(name, data) : NULL;
        if (!value) {
            quote = quote_after(quote, at, text);
            g_string_append_c(filled, *at);
            continue;
        }
        at += length + 1;
        if (is_script) {
            g_autofree char *quoted = g_shell_quote(value);
            g_string_append_printf(filled, "%.1s%s%.1s", (char[]){quote, 0}, quoted, (char[]){quote, 0});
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
