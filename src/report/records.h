/* Streams a table as CSV, or as a JSON array of objects. Cells are given in order, and rows end by
 * themselves. */
#pragma once

#include <glib.h>

#include "report/output.h"

typedef struct Records Records;

/* `columns` ends in NULL. Any format but FORMAT_JSON writes CSV. */
Records *records_begin(const Output *out, const char *const *columns);

/* Closes the table and frees `self`. */
void records_end(Records *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Records, records_end)

/* NULL is an empty cell. In CSV, text that a spreadsheet would run as a formula gets a leading apostrophe. */
void records_text(Records *self, const char *text);

/* Whole numbers are written in full, others with `digits` significant ones. NaN is an empty cell. */
void records_number(Records *self, double value, int digits);

static inline void records_count(Records *self, size_t count) {
    records_number(self, (double)count, 1);
}
