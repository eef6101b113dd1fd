/* Matrix products for the multilayer perceptron. A BLAS would cost every other command its start-up time, and
 * gives sums that depend on its thread count. */
#pragma once

#include <stddef.h>

enum { PRODUCT_PAD = 16 }; /* the width of the right factor and of the result is a multiple of this */

static inline size_t product_padded(size_t width) {
    return (width + PRODUCT_PAD - 1) / PRODUCT_PAD * PRODUCT_PAD;
}

/* result[i][j] = sum over k of left[i * row_step + k * inner_step] * right[k][j]. Swapping the two steps
 * transposes the left factor. */
typedef struct {
    size_t rows;
    size_t inner;
    size_t width;
    const float *left;
    size_t row_step;
    size_t inner_step;
    const float *right;
    float *result;
} Product;

void product_compute(const Product *product);
