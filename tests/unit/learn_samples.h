/* Small made-up data sets for the tests of the learners. */
#pragma once

#include <math.h>

#include "base/random.h"
#include "learn/matrix.h"

/* Uniform in [0, 1). */
static inline Matrix *random_rows(size_t rows, size_t columns, uint64_t seed) {
    Random random = random_seeded(seed, 0);
    Matrix *matrix = matrix_new(rows, columns);
    for (size_t i = 0; i < rows * columns; i++) {
        matrix->values[i] = (float)random_unit(&random);
    }
    return matrix;
}

/* Two classes: the exclusive or of "above a half" in the first two columns. */
static inline Matrix *xor_targets(const Matrix *rows) {
    Matrix *targets = matrix_new(rows->rows, 2);
    for (size_t row = 0; row < rows->rows; row++) {
        matrix_row(targets, row)[(matrix_row(rows, row)[0] > 0.5F) != (matrix_row(rows, row)[1] > 0.5F)] = 1;
    }
    return targets;
}

static inline double share_right(const Matrix *outputs, const Matrix *targets) {
    size_t right = 0;
    for (size_t row = 0; row < targets->rows; row++) {
        right += floats_argmax(matrix_row(outputs, row), targets->columns) ==
                 floats_argmax(matrix_row(targets, row), targets->columns);
    }
    return (double)right / (double)targets->rows;
}
