/* Operations on strings that GLib lacks. */
#pragma once

#include <glib.h>
#include <string.h>

/* Puts a list of strings in byte order. */
void sort_strings(GPtrArray *strings);

/* The length of the UTF-8 byte-order mark that opens the `size` bytes of `text`, or 0. */
static inline size_t bom_length(const char *text, size_t size) {
    return size >= 3 && memcmp(text, "\xef\xbb\xbf", 3) == 0 ? 3 : 0;
}
