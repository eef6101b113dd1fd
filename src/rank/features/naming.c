#include "rank/features/naming.h"

#include <stdbool.h>
#include <string.h>

#include "rank/features/stems.h"

enum { MOST_BODY_LINES = 80 };

size_t suite_length(const char *test_name) {
    size_t length = strcspn(test_name, "[(");
    const char *cut = g_strstr_len(test_name, (gssize)length, "::");
    cut = cut ? cut : memchr(test_name, '#', length);
    cut = cut ? cut : memrchr(test_name, '.', length);
    return cut ? (size_t)(cut - test_name) : 0;
}

GArray *title_words(const char *test_name) {
    const char *title = test_name + suite_length(test_name);
    return stems_of(title, (gssize)strcspn(title, "[("));
}

GArray *base_words(const char *name, size_t length) {
    const char *slash = memrchr(name, '/', length);
    const char *start = slash ? slash + 1 : name;
    const char *end = name + length;
    const char *dot = memrchr(start, '.', (size_t)(end - start));
    if (dot && g_ascii_islower(dot[1]) && end - dot <= 5) {
        end = dot;
    } else if (dot) {
        start = dot + 1;
    }
    return stems_of(start, end - start);
}

char *bare_function(const char *function) {
    function = function ? function : "";
    size_t end = strcspn(function, "([");
    size_t start = end;
    while (start && !strchr(".:#", function[start - 1])) {
        start--;
    }
    return g_strndup(function + start, end - start);
}

static const SourceText *test_file(const char *test_name, Sources *sources) {
    g_autofree char *suite = g_strndup(test_name, suite_length(test_name));
    if (g_str_has_suffix(suite, ".py")) {
        return sources_file(sources, suite);
    }
    if (test_name[strlen(suite)] != '#') {
        return NULL;
    }
    suite[strcspn(suite, "$")] = '\0';
    const char *module_end = strrchr(suite, '/');
    g_autofree char *path = g_strconcat(module_end ? module_end + 1 : suite, "/java", NULL);
    *strrchr(g_strdelimit(path, ".", '/'), '/') = '.';
    return sources_file(sources, path);
}

/* A body is the lines that are indented further than its head. */
char *test_body(const char *test_name, Sources *sources) {
    const SourceText *text = test_file(test_name, sources);
    g_autofree char *function = bare_function(test_name);
    g_autofree char *head = g_strconcat(" ", function, "(", NULL);
    for (uint32_t first = 0; text && first < text->line_count; first++) {
        if (!strstr(text->lines[first], head)) {
            continue;
        }
        GString *body = g_string_new(NULL);
        size_t outer = strspn(text->lines[first], " \t");
        for (uint32_t i = first + 1; i < MIN(text->line_count, first + MOST_BODY_LINES); i++) {
            size_t indent = strspn(text->lines[i], " \t");
            if (indent <= outer && !strchr("{)", text->lines[i][indent])) {
                break;
            }
            g_string_append_printf(body, "%s\n", text->lines[i]);
        }
        return g_string_free(body, false);
    }
    return NULL;
}
