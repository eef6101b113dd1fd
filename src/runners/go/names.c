/* A subtest's name may hold any character, so only the part before it is looked at. */
#include "runners/go/names.h"

#include <string.h>

/* Returns where the name of the function starts. */
static const char *after_package(const char *name) {
    const char *mark = strstr(name, "::");
    const char *const in_root = "^(Test|Example|Fuzz)\\w*(\\[|/(?!.*::(Test|Example|Fuzz)))";
    return mark && (g_ascii_islower(*name) || !g_regex_match_simple(in_root, name, G_REGEX_RAW, 0)) ? mark + 2
                                                                                                    : name;
}

char *go_name_package(const char *name) {
    const char *function = after_package(name);
    return function == name ? g_strdup(".") : g_strndup(name, function - 2 - name);
}

char *go_name_top_level(const char *name) {
    const char *function = after_package(name);
    return g_strndup(name, function - name + strcspn(function, "/["));
}

char *go_name_pattern(const char *go_name) {
    g_autofree char *escaped = g_regex_escape_string(go_name, -1);
    GString *pattern = g_string_new(NULL);
    g_string_printf(pattern, "^%s$", escaped);
    g_string_replace(pattern, "/", "$/^", 0);
    return g_string_free(pattern, FALSE);
}

char *go_name_function(const char *symbol) {
    g_autoptr(GRegex) noise = g_regex_new(
        "^([^[(]*/)?[^./]*\\.|[(*)]|\\[\\.\\.\\.\\]|(\\.(func|gowrap|deferwrap)?\\d+|-range\\d+)+$",
        G_REGEX_RAW, 0, NULL);
    return g_regex_replace_literal(noise, symbol, -1, 0, "", 0, NULL);
}
