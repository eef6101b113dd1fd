/* GoogleTest and Boost.Test list suites with their cases indented below. The others list a name per line. */
#include "runners/native/cases/listings.h"

#include "c/exchange.h"
#include "runners/native/cases/parameters.h"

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

/* The instances of a template are named "NAME<TYPE>". */
static void add_type_in_brackets(ListedCase *self) {
    const char *open = strchr(self->name, '<');
    if (open && g_str_has_suffix(open, ">")) {
        g_autofree char *type = g_strndup(open + 1, strlen(open) - 2);
        add_type(self, type);
    }
}

/* The names stand between two rules. A filter selects all the cases of a name. */
GPtrArray *doctest_parse_listing(const char *text) {
    GPtrArray *cases = g_ptr_array_new_with_free_func(free_case);
    const char *start = strstr(text, "listing all test case names");
    g_auto(GStrv) lines = g_strsplit_set(start ? start : "", "\n", -1);
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    int rules = 0;
    for (char **line = lines; *line; line++) {
        if (g_str_has_prefix(*line, "========================================")) {
            rules++;
        } else if (rules == 1 && g_hash_table_add(seen, *line)) {
            /* Only some versions can escape these, but all have the wildcard. */
            char *selector = g_strdelimit(g_strconcat("--test-case=", *line, NULL), ",\\*", '?');
            add_type_in_brackets(add_case(cases, g_strdup(*line), selector));
        }
    }
    return cases;
}

/* Each level is indented by four. An enabled unit has a star, which a description may follow. */
GPtrArray *boost_parse_listing(const char *text) {
    GPtrArray *cases = g_ptr_array_new_with_free_func(free_case);
    g_auto(GStrv) lines = g_strsplit_set(text, "\n", -1);
    g_autoptr(GRegex) unit = g_regex_new("^((?:    )*+)(\\S.*?)([* ])(: .*)?$", G_REGEX_RAW, 0, NULL);
    g_autoptr(GPtrArray) path = g_ptr_array_new_null_terminated(0, g_free, TRUE);
    for (char **line = lines; *line; line++) {
        g_autoptr(GMatchInfo) match = NULL;
        size_t indent = strspn(*line, " ");
        if (!g_regex_match(unit, *line, 0, &match) || indent / 4 > path->len) {
            continue;
        }
        g_ptr_array_set_size(path, (int)(indent / 4));
        g_ptr_array_add(path, g_match_info_fetch(match, 2));
        if (!line[1] || strspn(line[1], " ") <= indent) {
            char *name = g_strjoinv("/", (char **)path->pdata);
            ListedCase *listed = add_case(cases, name, g_strconcat("--run_test=", name, NULL));
            g_autofree char *state = g_match_info_fetch(match, 3);
            listed->disabled = *state != '*';
            add_type_in_brackets(listed);
        }
    }
    return cases;
}

GPtrArray *probe_parse_listing(const char *text) {
    GPtrArray *cases = g_ptr_array_new_with_free_func(free_case);
    g_auto(GStrv) lines = g_strsplit_set(text, "\n", -1);
    for (char **line = lines; *line; line++) {
        if (g_str_has_prefix(*line, CASE_MARK)) {
            add_case(cases, g_strdup(*line + strlen(CASE_MARK)), NULL);
        }
    }
    return cases;
}
