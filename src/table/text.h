/* The lines of a table's file: UTF-8 in memory, with or without a byte-order mark, ended by LF, CRLF or CR.
 */
#pragma once

#include <glib.h>
#include <stdbool.h>

typedef struct {
    const char *start; /* the current line, which is not NUL-terminated */
    size_t length;     /* without its line end */
    size_t number;     /* from 1 */
    const char *next, *end;
} TextLines;

/* Places `self` before the first line. Fails, naming the line, unless `text` is UTF-8 and under 2 GB. */
bool text_lines_open(TextLines *self, const char *path, const char *text, size_t length, GError **error);

/* Moves to the next line; false at the end. */
bool text_lines_next(TextLines *self);
