/* Creating and slicing matrices. */
#include "learn/matrix.h"

#include <math.h>
#include <string.h>

Matrix *matrix_new(size_t rows, size_t columns) {
    Matrix *self = g_new(Matrix, 1);
    *self = (Matrix){rows, columns, g_new0(float, MAX(rows * columns, 1))};
    return self;
}

void matrix_free(Matrix *self) {
    if (self) {
        g_free(self->values);
    }
    g_free(self);
}

Matrix *matrix_take_rows(const Matrix *self, const uint32_t *rows, size_t count) {
    Matrix *taken = matrix_new(count, self->columns);
    for (size_t i = 0; i < count; i++) {
        memcpy(matrix_row(taken, i), matrix_row(self, rows[i]), self->columns * sizeof(float));
    }
    return taken;
}

Matrix *matrix_take_columns(const Matrix *self, const uint32_t *columns, size_t count) {
    Matrix *taken = matrix_new(self->rows, count);
    for (size_t row = 0; row < self->rows; row++) {
        for (size_t i = 0; i < count; i++) {
            matrix_row(taken, row)[i] = matrix_row(self, row)[columns[i]];
        }
    }
    return taken;
}

Matrix *matrix_transpose(const Matrix *self) {
    enum { BAND = 16 }; /* rows that fill one cache line of the result */
    Matrix *turned = matrix_new(self->columns, self->rows);
    for (size_t first = 0; first < self->rows; first += BAND) {
        size_t end = MIN(first + BAND, self->rows);
        for (size_t column = 0; column < self->columns; column++) {
            for (size_t row = first; row < end; row++) {
                matrix_row(turned, column)[row] = matrix_row(self, row)[column];
            }
        }
    }
    return turned;
}

size_t floats_argmax(const float *values, size_t count) {
    size_t best = 0;
    for (size_t i = 1; i < count; i++) {
        if (values[i] > values[best]) {
            best = i;
        }
    }
    return best;
}

void floats_softmax(float *values, size_t count) {
    float top = values[floats_argmax(values, count)];
    float total = 0;
    for (size_t i = 0; i < count; i++) {
        values[i] = expf(values[i] - top);
        total += values[i];
    }
    for (size_t i = 0; i < count; i++) {
        values[i] /= total;
    }
}

void floats_standardise(float *values, size_t count) {
    double sum = 0;
    double known = 0;
    for (size_t i = 0; i < count; i++) {
        sum += isnan(values[i]) ? 0 : values[i];
        known += isnan(values[i]) ? 0 : 1;
    }
    double mean = known > 0 ? sum / known : 0;
    double squares = 0;
    for (size_t i = 0; i < count; i++) {
        squares += isnan(values[i]) ? 0 : (values[i] - mean) * (values[i] - mean);
    }
    double scale = squares > 0 ? 1 / sqrt(squares) : 0;
    for (size_t i = 0; i < count; i++) {
        values[i] = isnan(values[i]) ? 0 : (float)((values[i] - mean) * scale);
    }
}
