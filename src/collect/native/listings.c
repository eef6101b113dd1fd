/* GoogleTest lists suites with their cases indented below. Catch2 lists a name per line. */
#include "collect/native/listings.h"

#include "collect/native/parameters.h"

#include <string.h>

static void free_case(void *data) {
    ListedCase *self = data;
    g_free(self->name);
    g_free(self->selector);
    g_ptr_array_unref(self->parameters);
    g_free(self);
}

static ListedCase *add_case(GPtrArray *cases, char *name, char *selector) {
    ListedCase *listed = g_new(ListedCase, 1);
    *listed = (ListedCase){name, selector, g_ptr_array_new_with_free_func(g_free)};
    g_ptr_array_add(cases, listed);
    return listed;
}

static void add_type(ListedCase *self, const char *type) {
    g_ptr_array_add(self->parameters, g_strdup("type"));
    g_ptr_array_add(self->parameters, g_strdup(type));
}

/* Cuts a comment such as "  # GetParam() = 3" off the line, and returns its value or NULL. */
static const char *cut_comment(char *line, const char *opening) {
    char *comment = strstr(line, opening);
    if (!comment) {
        return NULL;
    }
    *comment = '\0';
    return comment + strlen(opening);
}

GPtrArray *googletest_parse_listing(const char *text) {
    GPtrArray *cases = g_ptr_array_new_with_free_func(free_case);
    g_auto(GStrv) lines = g_strsplit_set(text, "\n", -1);
    const char *suite = NULL, *type = NULL;
    for (char **line = lines; *line; line++) {
        if (!g_str_has_prefix(*line, "  ")) {
            type = cut_comment(*line, "  # TypeParam = ");
            suite = g_str_has_suffix(*line, ".") && !strchr(*line, ' ') ? *line : NULL;
            continue;
        }
        const char *value = cut_comment(*line, "  # GetParam() = "), *test = *line + 2;
        if (suite && *test && !strchr(test, ' ')) {
            char *name = g_strconcat(suite, test, NULL);
            ListedCase *listed = add_case(cases, name, g_strconcat("--gtest_filter=", name, NULL));
            listed->disabled = g_str_has_prefix(name, "DISABLED_") || strstr(name, ".DISABLED_") ||
                               strstr(name, "/DISABLED_");
            if (type) {
                add_type(listed, type);
            }
            if (value) {
                parameters_from_value(listed->parameters, "param", value);
            }
        }
    }
    return cases;
}

static char *catch2_selector(const char *name) {
    GString *selector = g_string_new(NULL);
    for (const char *at = name; *at; at++) {
        if (strchr("\\,[]\"", *at) || (at == name && strchr("~-", *at))) {
            g_string_append_c(selector, '\\');
        }
        g_string_append_c(selector, *at);
    }
    return g_string_free(selector, FALSE);
}

GPtrArray *catch2_parse_listing(const char *text) {
    GPtrArray *cases = g_ptr_array_new_with_free_func(free_case);
    g_auto(GStrv) lines = g_strsplit_set(text, "\n", -1);
    for (char **line = lines; *line; line++) {
        bool quoted = g_str_has_prefix(*line, "\"#") && g_str_has_suffix(*line, "\"");
        if (**line) {
            char *name = quoted ? g_strndup(*line + 1, strlen(*line) - 2) : g_strdup(*line);
            ListedCase *listed = add_case(cases, name, catch2_selector(name));
            /* The instances of a template are named "NAME - TYPE". */
            const char *type = strstr(name, " - ");
            if (type) {
                add_type(listed, type + strlen(" - "));
            }
        }
    }
    return cases;
}
