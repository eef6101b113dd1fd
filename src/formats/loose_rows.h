/* Files that only look like CSV: their writers leave the commas in Java signatures unquoted, so each reader
 * cuts a row where it knows that a cell must end. A spreadsheet may since have saved them as real CSV. */
#pragma once

#include "base/input.h"

#define LOOSE_SEPARATORS ",;\t"

/* The rows, as Line, that are not empty and stand below the header, if there is one: the row whose first cell
 * is `first_column`. They point into `*text`, which the caller frees even on failure. */
GArray *loose_rows_read(const char *path, const char *first_column, char **text, GError **error);

/* Takes the blanks, empty cells and quotes from around a cell, in place. */
char *loose_cell(char *text);
