/* Correlations between columns, and what is built on them: feature selection and clustering. */
#pragma once

#include "learn/matrix.h"

/* Pearson's r. A missing value counts as its column's mean, and a constant column correlates 0 with any. */
double correlation_pearson(const float *a, const float *b, size_t count);
double correlation_spearman(const float *a, const float *b, size_t count);

/* Returns Pearson's r for each pair of columns. */
Matrix *correlation_matrix(const Matrix *rows);

/* Hall's correlation-based feature selection (CFS), by forward search: columns that follow `targets` but not
 * each other. Writes at most `wanted` of them to `chosen`, in the order of choice, and returns their number.
 */
size_t correlation_select(const Matrix *rows, const float *targets, size_t wanted, uint32_t *chosen);

/* Joins two clusters. Clusters 0 to n - 1 are the single columns, and merge i makes cluster n + i. */
typedef struct {
    uint32_t left;
    uint32_t right;
    float distance;
} Merge;

/* Average-linkage clustering by the distance 1 - |r|. Returns n - 1 merges, nearest first; free with g_free.
 */
Merge *correlation_cluster(const Matrix *correlations);
