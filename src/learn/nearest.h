/* Exact nearest neighbours. */
#pragma once

#include "learn/matrix.h"

enum { NEAREST_MAX = 8 };

/* Returns, for each row, the `count` other rows nearest to it by Euclidean distance, nearest first. `count`
 * is below the number of rows. A missing value counts as zero. Free it with g_free. */
uint32_t *nearest_rows(const Matrix *rows, size_t count);
