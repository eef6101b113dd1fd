/* Min-max scaling. */
#pragma once

#include "learn/matrix.h"

/* Returns two rows: each column's least value, and the factor that brings its range to 1. */
Matrix *scaling_fit(const Matrix *rows);

/* Returns a scaled copy of `rows`. */
Matrix *scaling_apply(const Matrix *scaling, const Matrix *rows);
