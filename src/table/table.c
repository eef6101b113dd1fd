/* Typed columns and the tables that own them. */
#include "table/table.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

Column *column_new(const char *name, ColumnKind kind, size_t rows) {
    Column *self = g_new(Column, 1);
    *self = (Column){.name = g_strdup(name), .kind = kind, .rows = rows};
    if (kind == COLUMN_NUMERIC) {
        self->numbers = g_new(double, rows);
        for (size_t row = 0; row < rows; row++) {
            self->numbers[row] = NAN;
        }
    } else {
        self->labels = g_ptr_array_new_with_free_func(g_free);
        self->codes = g_new(int32_t, rows);
        for (size_t row = 0; row < rows; row++) {
            self->codes[row] = COLUMN_MISSING;
        }
    }
    return self;
}

void column_free(Column *self) {
    if (!self) {
        return;
    }
    g_free(self->name);
    g_free(self->numbers);
    g_free(self->codes);
    g_clear_pointer(&self->labels, g_ptr_array_unref);
    g_free(self);
}

typedef struct {
    char *label;
    int32_t code; /* in order of first appearance */
} Spelling;

static int compare_spellings(const void *a, const void *b) {
    return strcmp(((const Spelling *)a)->label, ((const Spelling *)b)->label);
}

/* Gives the column one label per distinct text, sorted; `seen` are the texts that its codes now index. */
static void sort_labels(Column *self, const GPtrArray *seen) {
    if (seen->len == 0) {
        return;
    }
    g_autofree Spelling *spellings = g_new(Spelling, seen->len);
    for (guint i = 0; i < seen->len; i++) {
        /* An accent may be stored as a character of its own. */
        char *composed = g_utf8_normalize(seen->pdata[i], -1, G_NORMALIZE_NFC);
        spellings[i] = (Spelling){composed ? composed : g_strdup(seen->pdata[i]), (int32_t)i};
    }
    qsort(spellings, seen->len, sizeof *spellings, compare_spellings);
    g_autofree int32_t *sorted = g_new(int32_t, seen->len);
    int32_t code = COLUMN_MISSING;
    for (guint i = 0; i < seen->len; i++) {
        if (i == 0 || strcmp(spellings[i].label, column_label(self, code)) != 0) {
            code = column_add_label(self, spellings[i].label);
        }
        sorted[spellings[i].code] = code;
        g_free(spellings[i].label);
    }
    for (size_t row = 0; row < self->rows; row++) {
        if (self->codes[row] != COLUMN_MISSING) {
            self->codes[row] = sorted[self->codes[row]];
        }
    }
}

Column *column_from_texts(const char *name, const char *const *texts, size_t rows) {
    Column *self = column_new(name, COLUMN_NOMINAL, rows);
    g_autoptr(GHashTable) codes = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GPtrArray) seen = g_ptr_array_new();
    for (size_t row = 0; row < rows; row++) {
        if (!texts[row]) {
            continue;
        }
        if (row > 0 && texts[row - 1] && strcmp(texts[row], texts[row - 1]) == 0) {
            self->codes[row] = self->codes[row - 1];
            continue;
        }
        guint position = GPOINTER_TO_UINT(g_hash_table_lookup(codes, texts[row]));
        if (position == 0) {
            g_ptr_array_add(seen, (void *)texts[row]);
            position = seen->len;
            g_hash_table_insert(codes, (void *)texts[row], GUINT_TO_POINTER(position));
        }
        self->codes[row] = (int32_t)position - 1;
    }
    sort_labels(self, seen);
    return self;
}

int32_t column_add_label(Column *self, const char *label) {
    g_ptr_array_add(self->labels, g_strdup(label));
    return (int32_t)self->labels->len - 1;
}

Column *column_select(const Column *self, const size_t *rows, size_t count) {
    Column *selected = column_new(self->name, self->kind, count);
    selected->statements = self->statements;
    for (guint code = 0; self->labels && code < self->labels->len; code++) {
        column_add_label(selected, self->labels->pdata[code]);
    }
    for (size_t i = 0; i < count; i++) {
        if (rows[i] == TABLE_NO_ROW) {
            continue;
        }
        if (self->kind == COLUMN_NUMERIC) {
            selected->numbers[i] = self->numbers[rows[i]];
        } else {
            selected->codes[i] = self->codes[rows[i]];
        }
    }
    return selected;
}

static void free_column(void *column) {
    column_free(column);
}

Table *table_new(size_t rows) {
    Table *self = g_new(Table, 1);
    *self = (Table){rows, g_ptr_array_new_with_free_func(free_column)};
    return self;
}

void table_free(Table *self) {
    if (!self) {
        return;
    }
    g_ptr_array_unref(self->columns);
    g_free(self);
}

Column *table_add(Table *self, Column *column) {
    g_assert(column->rows == self->rows);
    g_ptr_array_add(self->columns, column);
    return column;
}
