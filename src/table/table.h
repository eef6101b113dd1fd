/* A table of typed columns: what the learners read. A column is numeric or nominal, and any cell may be
 * missing. */
#pragma once

#include <glib.h>
#include <math.h>
#include <stdbool.h>
#include <stdint.h>

typedef enum { COLUMN_NUMERIC, COLUMN_NOMINAL } ColumnKind;

/* The code of a missing nominal cell. A missing number is NAN. */
#define COLUMN_MISSING (-1)

/* In a list of row numbers: a row that does not exist, whose cells are all missing. */
#define TABLE_NO_ROW SIZE_MAX

typedef struct {
    char *name;
    ColumnKind kind;
    size_t rows;
    double *numbers;   /* numeric: a value per row */
    int32_t *codes;    /* nominal: an index into `labels` per row */
    GPtrArray *labels; /* nominal: its values, which need not all occur */
    bool statements;   /* nominal: a label reads on its own ("a < b"), without the column's name */
} Column;

typedef struct {
    size_t rows;
    GPtrArray *columns; /* of Column, owned */
} Table;

/* A column whose cells are all missing; a nominal one has no labels yet. */
Column *column_new(const char *name, ColumnKind kind, size_t rows);
void column_free(Column *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Column, column_free)

/* A nominal column of `texts`, where NULL is missing. Labels are sorted, so row order does not matter. */
Column *column_from_texts(const char *name, const char *const *texts, size_t rows);

/* Appends a copy of `label` to a nominal column's labels and returns its code. */
int32_t column_add_label(Column *self, const char *label);

static inline bool column_is_missing(const Column *self, size_t row) {
    return self->kind == COLUMN_NUMERIC ? isnan(self->numbers[row]) : self->codes[row] == COLUMN_MISSING;
}

/* A new column of the given rows, in that order. They may repeat, or be TABLE_NO_ROW. */
Column *column_select(const Column *self, const size_t *rows, size_t count);

Table *table_new(size_t rows);
void table_free(Table *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Table, table_free)

/* Appends `column`, which has the table's number of rows, takes ownership of it and returns it. */
Column *table_add(Table *self, Column *column);

static inline size_t table_width(const Table *self) {
    return self->columns->len;
}

static inline Column *table_column(const Table *self, size_t index) {
    return g_ptr_array_index(self->columns, index);
}

static inline const char *column_label(const Column *self, int32_t code) {
    return g_ptr_array_index(self->labels, code);
}
