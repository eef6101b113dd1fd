/* From features to matrices. */
#include "testability/feature_matrix.h"

const char **feature_names(const Features *features) {
    const char **names = g_new0(const char *, features->columns->len + 1);
    for (size_t i = 0; i < features->columns->len; i++) {
        names[i] = g_array_index(features->columns, MetricColumn, i).name;
    }
    return names;
}

Matrix *feature_matrix(const Features *features, const uint32_t *columns, size_t count) {
    Matrix *rows = matrix_new(features->classes->len, count);
    for (size_t row = 0; row < rows->rows; row++) {
        const double *values = features->values + row * features->columns->len;
        for (size_t i = 0; i < count; i++) {
            matrix_row(rows, row)[i] = feature_value(values[columns ? columns[i] : i]);
        }
    }
    return rows;
}
