/* Quantile binning. Equal values always share a bin, and an edge lies midway between two values. */
#include "learn/bins.h"

#include "learn/order.h"

#include <math.h>

static float edge_between(float low, float high) {
    float middle = low / 2 + high / 2;
    return middle >= low && middle < high ? middle : low;
}

static void bin_column(BinnedColumn *column, const float *values, size_t rows, unsigned limit) {
    g_autofree uint32_t *order = order_ascending(values, rows);
    size_t known = rows;
    while (known > 0 && isnan(values[order[known - 1]])) {
        known--;
    }
    size_t distinct_left = known > 0;
    for (size_t i = 1; i < known; i++) {
        distinct_left += values[order[i]] != values[order[i - 1]];
    }

    column->of_row = g_new0(uint8_t, rows + 1);
    column->has_missing = known < rows;
    column->upper[BIN_MISSING] = -INFINITY;
    unsigned bin = 1;
    size_t bin_start = 0;
    for (size_t first = 0, end = 0; first < known; first = end, distinct_left--) {
        float value = values[order[first]];
        while (end < known && values[order[end]] == value) {
            end++;
        }
        /* Open a bin if this run of equal values would overshoot the fair share by more than it now lacks. */
        size_t bins_left = limit - bin;
        size_t share = (known - bin_start) / (bins_left + 1);
        if (first > 0 && bins_left > 0 &&
            (distinct_left <= bins_left || (first + end) / 2 - bin_start >= share)) {
            column->upper[bin++] = edge_between(values[order[first - 1]], value);
            bin_start = first;
        }
        for (size_t i = first; i < end; i++) {
            column->of_row[order[i]] = (uint8_t)bin;
        }
    }
    column->upper[bin] = INFINITY;
    column->count = bin + 1;
}

Bins *bins_new(const Matrix *matrix, unsigned limit) {
    g_assert(limit >= 2 && limit < BIN_LIMIT);
    g_autoptr(Matrix) columns = matrix_transpose(matrix);
    Bins *self = g_new(Bins, 1);
    *self = (Bins){matrix->rows, matrix->columns, g_new0(BinnedColumn, matrix->columns)};
#pragma omp parallel for schedule(dynamic)
    for (size_t i = 0; i < matrix->columns; i++) {
        bin_column(&self->column[i], matrix_row(columns, i), matrix->rows, limit);
    }
    return self;
}

void bins_free(Bins *self) {
    if (!self) {
        return;
    }
    for (size_t i = 0; i < self->columns; i++) {
        g_free(self->column[i].of_row);
    }
    g_free(self->column);
    g_free(self);
}
