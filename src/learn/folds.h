/* Dividing a data set for cross-validation. */
#pragma once

#include "learn/dataset.h"

enum { FOLDS_MAX = 100 };

typedef struct {
    unsigned count;
    uint8_t of_row[]; /* the fold in which each row is tested */
} Folds;

/* Returns folds of about equal size that keep each group whole: `count` of them, or one for each group if
 * those are fewer. Free them with g_free. */
Folds *folds_by_group(const Dataset *data, unsigned count, uint64_t seed);

/* Returns the rows that are tested in `fold` or, where `tested` is false, the others. */
Dataset *folds_part(const Folds *self, const Dataset *data, unsigned fold, bool tested);
