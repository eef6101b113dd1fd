/* A sheet: named columns of untyped text cells, each row remembering its line in the file. Readers of small
 * lists use the cells as they are; sheet_to_table gives typed columns. */
#pragma once

#include "table/table.h"

typedef struct Sheet Sheet;

/* An empty sheet with these column names. `path` is for messages. */
Sheet *sheet_new(const char *path, const char *const *names, size_t columns);
void sheet_free(Sheet *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Sheet, sheet_free)

/* Appends a copy of a row, which has a cell per column. */
void sheet_add_row(Sheet *self, const char *const *cells, size_t line);

/* Lets `mark`, '.' or ',', decide what 1,234 and 1.234 mean in a column whose own cells do not, provided that
 * the first rows show that decimal mark and never the other. */
void sheet_expect_decimal(Sheet *self, char mark);

const char *sheet_path(const Sheet *self);
size_t sheet_rows(const Sheet *self);
size_t sheet_columns(const Sheet *self);
const char *sheet_name(const Sheet *self, size_t column);

/* Never NULL: an empty cell is "". */
const char *sheet_cell(const Sheet *self, size_t row, size_t column);

/* The line of the file on which `row` starts. */
size_t sheet_line(const Sheet *self, size_t row);

/* The index of the column called `name` in any letter case, or -1. */
int sheet_find(const Sheet *self, const char *name);

/* As sheet_find, for the first of `names`, which end in NULL, that a column has. */
int sheet_find_any(const Sheet *self, const char *const *names);

/* As sheet_find, but sets `error`, naming the columns that there are, when it returns -1. */
int sheet_require(const Sheet *self, const char *name, GError **error);

/* Reads one cell as a number: NAN if it is empty, "?", "n/a" or the like. Fails on any other text. */
bool sheet_number(const Sheet *self, size_t row, size_t column, double *value, GError **error);

/* Types the cells of `column` in `rows` (see column_select; NULL means the first `count`). The column is
 * numeric if every cell is a number or stands for a missing one; otherwise it is nominal, and "" and "?" are
 * missing. Fails where a column of numbers holds a stray text, or a number can be read in two ways. */
Column *sheet_to_column(const Sheet *self, size_t column, const size_t *rows, size_t count, GError **error);

/* Every column, typed by sheet_to_column. `rows` and `count` are as there. */
Table *sheet_select(const Sheet *self, const size_t *rows, size_t count, GError **error);

/* The whole sheet, typed. */
Table *sheet_to_table(const Sheet *self, GError **error);
