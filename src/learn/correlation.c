/* Every correlation here is a dot product of columns that were centred and scaled to unit length. */
#include "learn/correlation.h"

#include <math.h>

#include "learn/order.h"

/* Returns a row for each column of `rows`. */
static Matrix *standard_columns(const Matrix *rows) {
    Matrix *columns = matrix_transpose(rows);
    for (size_t i = 0; i < columns->rows; i++) {
        floats_standardise(matrix_row(columns, i), columns->columns);
    }
    return columns;
}

static double dot(const float *a, const float *b, size_t count) {
    double sum = 0;
    for (size_t i = 0; i < count; i++) {
        sum += (double)a[i] * b[i];
    }
    return sum;
}

double correlation_pearson(const float *a, const float *b, size_t count) {
    g_autoptr(Matrix) x = standard_columns(&(Matrix){count, 1, (float *)a});
    g_autoptr(Matrix) y = standard_columns(&(Matrix){count, 1, (float *)b});
    return dot(x->values, y->values, count);
}

double correlation_spearman(const float *a, const float *b, size_t count) {
    g_autofree float *a_ranks = order_ranks(a, count);
    g_autofree float *b_ranks = order_ranks(b, count);
    return correlation_pearson(a_ranks, b_ranks, count);
}

Matrix *correlation_matrix(const Matrix *rows) {
    g_autoptr(Matrix) columns = standard_columns(rows);
    Matrix *correlations = matrix_new(rows->columns, rows->columns);
    for (size_t i = 0; i < rows->columns; i++) {
        for (size_t j = 0; j < rows->columns; j++) {
            matrix_row(correlations, i)[j] =
                i == j ? 1 : (float)dot(matrix_row(columns, i), matrix_row(columns, j), rows->rows);
        }
    }
    return correlations;
}

size_t correlation_select(const Matrix *rows, const float *targets, size_t wanted, uint32_t *chosen) {
    g_autoptr(Matrix) columns = standard_columns(rows);
    g_autoptr(Matrix) target = standard_columns(&(Matrix){rows->rows, 1, (float *)targets});
    g_autofree double *relevance = g_new(double, rows->columns); /* negative once chosen */
    g_autofree double *overlap = g_new0(double, rows->columns);  /* with the chosen columns */
    for (size_t i = 0; i < rows->columns; i++) {
        relevance[i] = fabs(dot(matrix_row(columns, i), target->values, rows->rows));
    }

    double set_relevance = 0;
    double set_overlap = 0;
    size_t count = 0;
    for (; count < MIN(wanted, rows->columns); count++) {
        size_t best = 0;
        double best_merit = -1;
        for (size_t i = 0; i < rows->columns; i++) {
            double merit =
                (set_relevance + relevance[i]) / sqrt((double)count + 1 + 2 * (set_overlap + overlap[i]));
            merit = relevance[i] > 0 ? merit : 0; /* a constant column overlaps nothing, yet is of no use */
            if (relevance[i] >= 0 && merit > best_merit) {
                best = i;
                best_merit = merit;
            }
        }
        chosen[count] = (uint32_t)best;
        set_relevance += relevance[best];
        set_overlap += overlap[best];
        relevance[best] = -1;
        for (size_t i = 0; i < rows->columns; i++) {
            overlap[i] += fabs(dot(matrix_row(columns, i), matrix_row(columns, best), rows->rows));
        }
    }
    return count;
}

/* The mean distance between the members of two clusters. */
static float linkage(const Matrix *correlations, const uint32_t *cluster_of, uint32_t a, uint32_t b) {
    float sum = 0;
    float pairs = 0;
    for (size_t i = 0; i < correlations->rows; i++) {
        for (size_t j = 0; cluster_of[i] == a && j < correlations->rows; j++) {
            if (cluster_of[j] == b) {
                sum += 1 - fabsf(matrix_row(correlations, i)[j]);
                pairs++;
            }
        }
    }
    return sum / pairs;
}

Merge *correlation_cluster(const Matrix *correlations) {
    size_t count = correlations->rows;
    g_autofree uint32_t *cluster_of = order_identity(count);
    Merge *merges = g_new0(Merge, count);
    for (size_t step = 0; step + 1 < count; step++) {
        Merge *merge = &merges[step];
        merge->distance = INFINITY;
        for (size_t i = 0; i < count; i++) {
            for (size_t j = 0; j < count; j++) {
                uint32_t a = cluster_of[i];
                uint32_t b = cluster_of[j];
                float distance = a < b ? linkage(correlations, cluster_of, a, b) : INFINITY;
                if (distance < merge->distance) {
                    *merge = (Merge){a, b, distance};
                }
            }
        }
        for (size_t i = 0; i < count; i++) {
            if (cluster_of[i] == merge->left || cluster_of[i] == merge->right) {
                cluster_of[i] = (uint32_t)(count + step);
            }
        }
    }
    return merges;
}
