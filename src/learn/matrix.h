/* A dense table of floats, which is all that the learners know of their data. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Row-major. NaN is a missing value. A Matrix on the stack may borrow `values` from anywhere. */
typedef struct {
    size_t rows;
    size_t columns;
    float *values;
} Matrix;

/* Returns a matrix of zeros. */
Matrix *matrix_new(size_t rows, size_t columns);
void matrix_free(Matrix *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Matrix, matrix_free)

static inline float *matrix_row(const Matrix *self, size_t row) {
    return self->values + row * self->columns;
}

/* Returns a copy of the listed rows, in that order. */
Matrix *matrix_take_rows(const Matrix *self, const uint32_t *rows, size_t count);

/* Returns a copy of the listed columns, in that order. */
Matrix *matrix_take_columns(const Matrix *self, const uint32_t *columns, size_t count);

/* Returns a copy whose rows are the columns of `self`. */
Matrix *matrix_transpose(const Matrix *self);

/* Returns the position of the first of the largest values. */
size_t floats_argmax(const float *values, size_t count);

/* Turns scores into probabilities, in place. */
void floats_softmax(float *values, size_t count);

/* Centres the values and scales them to unit length, in place. Missing or constant values become zero. */
void floats_standardise(float *values, size_t count);
