/* Measured features in the form that the learners take. */
#pragma once

#include "learn/matrix.h"
#include "testability/features.h"

/* Counts of paths can pass any bound; this one keeps a value's square within a float. NaN stays NaN. */
static inline float feature_value(double value) {
    return (float)CLAMP(value, -1e15, 1e15);
}

/* Returns the names of the columns, ending in NULL. Free the list alone, with g_free. */
const char **feature_names(const Features *features);

/* Returns `count` columns of every class: the listed ones, or the first if `columns` is NULL. */
Matrix *feature_matrix(const Features *features, const uint32_t *columns, size_t count);
