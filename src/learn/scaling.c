/* Min-max scaling. Missing values stay missing, and a constant column becomes zero. */
#include "learn/scaling.h"

#include <math.h>

Matrix *scaling_fit(const Matrix *rows) {
    Matrix *scaling = matrix_new(2, rows->columns);
    float *least = matrix_row(scaling, 0);
    float *most = matrix_row(scaling, 1);
    for (size_t i = 0; i < rows->columns; i++) {
        least[i] = INFINITY;
        most[i] = -INFINITY;
    }
    for (size_t row = 0; row < rows->rows; row++) {
        for (size_t i = 0; i < rows->columns; i++) {
            float value = matrix_row(rows, row)[i];
            least[i] = value < least[i] ? value : least[i];
            most[i] = value > most[i] ? value : most[i];
        }
    }
    for (size_t i = 0; i < rows->columns; i++) {
        matrix_row(scaling, 1)[i] = most[i] - least[i] > 1e-30F ? 1 / (most[i] - least[i]) : 1;
        least[i] = isfinite(least[i]) ? least[i] : 0;
    }
    return scaling;
}

Matrix *scaling_apply(const Matrix *scaling, const Matrix *rows) {
    Matrix *scaled = matrix_new(rows->rows, rows->columns);
    for (size_t row = 0; row < rows->rows; row++) {
        for (size_t i = 0; i < rows->columns; i++) {
            matrix_row(scaled, row)[i] =
                (matrix_row(rows, row)[i] - matrix_row(scaling, 0)[i]) * matrix_row(scaling, 1)[i];
        }
    }
    return scaled;
}
