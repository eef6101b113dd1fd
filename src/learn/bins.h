/* A matrix cut into at most 256 bins a column, so that a tree finds its splits from histograms. */
#pragma once

#include "learn/matrix.h"

enum { BIN_MISSING = 0, BIN_LIMIT = 256 };

typedef struct {
    unsigned count; /* bins in use, BIN_MISSING among them */
    bool has_missing;
    float upper[BIN_LIMIT]; /* a value lies in the first bin whose edge it does not exceed */
    uint8_t *of_row;
} BinnedColumn;

typedef struct {
    size_t rows;
    size_t columns;
    BinnedColumn *column;
} Bins;

/* Cuts each column into at most `limit` (2 to 255) bins of about equal population, besides BIN_MISSING. A
 * column with no more distinct values than that gets a bin for each. */
Bins *bins_new(const Matrix *matrix, unsigned limit);
void bins_free(Bins *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Bins, bins_free)
