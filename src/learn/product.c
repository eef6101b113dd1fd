/* A register-tiled product. The factors of a small network fit the second-level cache, so nothing is packed.
 * Every sum runs over k in order, whatever the tile. */
#include "learn/product.h"

#include <glib.h>
#include <string.h>

#ifndef __clang__
#pragma GCC optimize("fp-contract=fast")
#endif

enum { TILE_ROWS = 6 };

/* Defines NAME, which computes TILE_ROWS rows of VECTORS vectors of LANES floats. It is a macro because the
 * accumulators stay in registers only if their vector type is the processor's own. */
#define DEFINE_TILE(NAME, TARGET, LANES, VECTORS)                                                            \
    TARGET static void NAME(const Product *p, size_t row, size_t column) {                                   \
        typedef float Vector __attribute__((vector_size(4 * LANES), aligned(4), may_alias));                 \
        Vector sums[TILE_ROWS][VECTORS] = {0};                                                               \
        const float *left[TILE_ROWS];                                                                        \
        for (size_t i = 0; i < TILE_ROWS; i++) {                                                             \
            left[i] = p->left + MIN(row + i, p->rows - 1) * p->row_step;                                     \
        }                                                                                                    \
        for (size_t k = 0; k < p->inner; k++) {                                                              \
            const Vector *right = (const Vector *)(p->right + k * p->width + column);                        \
            _Pragma("GCC unroll 6") for (size_t i = 0; i < TILE_ROWS; i++) {                                 \
                _Pragma("GCC unroll 4") for (size_t j = 0; j < VECTORS; j++) {                               \
                    sums[i][j] += left[i][k * p->inner_step] * right[j];                                     \
                }                                                                                            \
            }                                                                                                \
        }                                                                                                    \
        _Pragma("GCC unroll 6") for (size_t i = 0; i < TILE_ROWS; i++) {                                     \
            Vector *result = (Vector *)(p->result + MIN(row + i, p->rows - 1) * p->width + column);          \
            _Pragma("GCC unroll 4") for (size_t j = 0; j < VECTORS; j++) {                                   \
                result[j] = sums[i][j];                                                                      \
            }                                                                                                \
        }                                                                                                    \
    }

#ifdef __x86_64__
DEFINE_TILE(tile_avx512_wide, __attribute__((target("avx512f"))), 16, 4)
DEFINE_TILE(tile_avx512, __attribute__((target("avx512f"))), 16, 1)
DEFINE_TILE(tile_avx2, __attribute__((target("avx2,fma"))), 8, 2)
#endif
DEFINE_TILE(tile_portable, , 4, 4)

typedef struct {
    void (*compute)(const Product *product, size_t row, size_t column);
    size_t width;
} Tile;

static Tile widest_tile(size_t columns_left G_GNUC_UNUSED) {
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx512f")) {
        return columns_left >= 64 ? (Tile){tile_avx512_wide, 64} : (Tile){tile_avx512, 16};
    }
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")) {
        return (Tile){tile_avx2, 16};
    }
#endif
    return (Tile){tile_portable, 16};
}

void product_compute(const Product *product) {
    for (size_t column = 0; column < product->width;) {
        Tile tile = widest_tile(product->width - column);
        for (size_t row = 0; row < product->rows; row += TILE_ROWS) {
            tile.compute(product, row, column);
        }
        column += tile.width;
    }
}
