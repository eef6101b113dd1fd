/* Operations on strings that GLib lacks. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <string.h>

/* Puts a list of strings in byte order. */
void sort_strings(GPtrArray *strings);

/* Finds the first word of an identifier between `text` and `end`: "parseHTTPDate_2" has the words parse, HTTP
 * and Date. Returns its start and sets `length`, or returns NULL. Bytes beyond ASCII count as small letters.
 */
const char *identifier_word(const char *text, const char *end, size_t *length);

/* The length of the UTF-8 byte-order mark that opens the `size` bytes of `text`, or 0. */
static inline size_t bom_length(const char *text, size_t size) {
    return size >= 3 && memcmp(text, "\xef\xbb\xbf", 3) == 0 ? 3 : 0;
}
