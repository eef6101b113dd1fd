/* Rows are sorted along their most spread column, and a search walks outwards until that column alone puts
 * the rest too far away. Unscaled metrics differ so much in spread that it seldom walks far. */
#include "learn/nearest.h"

#include <math.h>

#include "base/vectorized.h"
#include "learn/order.h"

enum { LANES = 16 };

/* Returns the rows with missing values as zero, padded to whole vectors. */
static Matrix *padded_copy(const Matrix *rows) {
    Matrix *padded = matrix_new(rows->rows, (rows->columns + LANES - 1) / LANES * LANES);
    for (size_t row = 0; row < rows->rows; row++) {
        for (size_t i = 0; i < rows->columns; i++) {
            matrix_row(padded, row)[i] = isnan(matrix_row(rows, row)[i]) ? 0 : matrix_row(rows, row)[i];
        }
    }
    return padded;
}

/* By the range between the quartiles, which a few huge values do not sway. */
static size_t most_spread(const Matrix *columns) {
    g_autofree float *spreads = g_new(float, columns->rows);
    for (size_t i = 0; i < columns->rows; i++) {
        const float *values = matrix_row(columns, i);
        g_autofree uint32_t *order = order_ascending(values, columns->columns);
        spreads[i] = values[order[columns->columns * 3 / 4]] - values[order[columns->columns / 4]];
    }
    return floats_argmax(spreads, columns->rows);
}

static inline float squared_distance(const float *a, const float *b, size_t width) {
    float sums[LANES] = {0};
    for (size_t first = 0; first < width; first += LANES) {
#pragma omp simd
        for (size_t i = 0; i < LANES; i++) {
            sums[i] += (a[first + i] - b[first + i]) * (a[first + i] - b[first + i]);
        }
    }
#pragma GCC unroll 4
    for (size_t half = LANES / 2; half > 0; half /= 2) {
        for (size_t i = 0; i < half; i++) {
            sums[i] += sums[i + half];
        }
    }
    return sums[0];
}

VECTORIZED static void search(const Matrix *sorted, size_t axis, size_t row, size_t count,
                              uint32_t *nearest) {
    const float *point = matrix_row(sorted, row);
    float distances[NEAREST_MAX];
    size_t found = 0;
    for (size_t below = row, above = row + 1; below > 0 || above < sorted->rows;) {
        bool down = above == sorted->rows || (below > 0 && point[axis] - matrix_row(sorted, below - 1)[axis] <
                                                               matrix_row(sorted, above)[axis] - point[axis]);
        size_t other = down ? --below : above++;
        float gap = matrix_row(sorted, other)[axis] - point[axis];
        if (found == count && gap * gap >= distances[count - 1]) {
            return;
        }
        float distance = squared_distance(point, matrix_row(sorted, other), sorted->columns);
        if (found == count && distance >= distances[count - 1]) {
            continue;
        }
        size_t place = found < count ? found++ : count - 1;
        for (; place > 0 && distances[place - 1] > distance; place--) {
            distances[place] = distances[place - 1];
            nearest[place] = nearest[place - 1];
        }
        distances[place] = distance;
        nearest[place] = (uint32_t)other;
    }
}

uint32_t *nearest_rows(const Matrix *rows, size_t count) {
    g_assert(count > 0 && count <= NEAREST_MAX && count < rows->rows);
    g_autoptr(Matrix) padded = padded_copy(rows);
    g_autoptr(Matrix) columns = matrix_transpose(padded);
    size_t axis = most_spread(columns);
    g_autofree uint32_t *order = order_ascending(matrix_row(columns, axis), rows->rows);
    g_autoptr(Matrix) sorted = matrix_take_rows(padded, order, rows->rows);
    uint32_t *neighbours = g_new(uint32_t, rows->rows * count);
#pragma omp parallel for schedule(dynamic, 64)
    for (size_t row = 0; row < rows->rows; row++) {
        uint32_t *nearest = neighbours + order[row] * count;
        search(sorted, axis, row, count, nearest);
        for (size_t i = 0; i < count; i++) {
            nearest[i] = order[nearest[i]];
        }
    }
    return neighbours;
}
