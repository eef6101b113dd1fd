/* The one reader of CSV tables, for files as people and spreadsheets save them: separated by commas,
 * semicolons, tabs or bars; with a byte-order mark, any line ends, empty rows, an empty last column, or a
 * title above the header. The text is UTF-8. */
#pragma once

#include "table/sheet.h"

/* Reads the file, which may be compressed. `key` is NULL or a column name by which the header can be told
 * from a title; it need not be there. Fails on a file without a header, a row of another length than the
 * header, a repeated column name or an unclosed quote. */
Sheet *csv_read(const char *path, const char *key, GError **error);

/* As csv_read, from memory. `path` is for messages. */
Sheet *csv_read_text(const char *path, const char *text, size_t length, const char *key, GError **error);
