/* Reduces the names of tests, files and functions to the words that say what they are about. */
#include "rank/features/naming.h"

#include <stdbool.h>
#include <string.h>

#include "rank/features/stems.h"
#include "spectrum/test_name.h"

GArray *title_words(const char *test_name) {
    const char *title = test_name + test_name_suite(test_name);
    return stems_of(title, (gssize)test_name_before_parameters(title));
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
