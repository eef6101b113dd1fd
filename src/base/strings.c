/* Sorts strings, and finds the words within an identifier. */
#include "base/strings.h"

static int compare_strings(const void *a, const void *b) {
    return strcmp(*(char *const *)a, *(char *const *)b);
}

void sort_strings(GPtrArray *strings) {
    g_ptr_array_sort(strings, compare_strings);
}

static bool is_small(char c) {
    return g_ascii_islower(c) || c & 0x80;
}

const char *identifier_word(const char *text, const char *end, size_t *length) {
    while (text < end && !g_ascii_isupper(*text) && !is_small(*text)) {
        text++;
    }
    const char *at = text;
    while (at < end && g_ascii_isupper(*at)) {
        at++;
    }
    bool ends_acronym = at - text > 1 && at < end && is_small(*at);
    at -= ends_acronym;
    while (!ends_acronym && at < end && is_small(*at)) {
        at++;
    }
    *length = (size_t)(at - text);
    return text < end ? text : NULL;
}
