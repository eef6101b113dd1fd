/* Split finding by Gini impurity or entropy. Most nodes of a full-grown tree hold a handful of rows, so a bit
 * set records which bins they touch, and only those bins are rated and cleared. */
#include "learn/purity.h"

#include <math.h>
#include <string.h>

#include "base/bits.h"
#include "base/vectorized.h"
#include "learn/order.h"

/* Fixed-point weights: a lane for each class, then the number of rows and their whole weight. */
typedef int32_t ClassWeights __attribute__((vector_size(32), aligned(4)));
enum { COUNT = PURITY_MAX_CLASSES, WEIGHT, LANES };

enum { BIN_WORDS = BIN_LIMIT / 64, CUT_PACK = 8 };

typedef struct {
    Criterion criterion;
    const Bins *bins;
    const PurityOptions *options;
    size_t classes;
    Random *random;
    ClassWeights *of_row;
    uint32_t *features;
    ClassWeights histogram[BIN_LIMIT]; /* all zero between features */
    /* The cuts of one feature: the tally to the left of each, and the last bin in that tally. */
    int32_t left[BIN_LIMIT + CUT_PACK][LANES];
    uint8_t bin[BIN_LIMIT];
    float purity[BIN_LIMIT + CUT_PACK];
} Purity;

#define HOT static inline __attribute__((always_inline))

/* x ln x, to about seven digits, in a form that vectorises. */
HOT float x_log_x(float x) {
    int32_t bits = 0;
    memcpy(&bits, &x, sizeof bits);
    int32_t exponent = (bits - 0x3f3504f3) >> 23; /* leaves a mantissa between the roots of 1/2 and 2 */
    bits -= exponent * (1 << 23);
    float mantissa = 0;
    memcpy(&mantissa, &bits, sizeof bits);
    float z = (mantissa - 1) / (mantissa + 1);
    float zz = z * z;
    return x *
           ((float)exponent * (float)G_LN2 + z * (2 + zz * (2.0F / 3 + zz * (2.0F / 5 + zz * (2.0F / 7)))));
}

/* The weight of a tally times its impurity, negated, up to a term that no split changes. */
HOT float purity_of(const int32_t *tally, Impurity impurity) {
    float weight = (float)tally[WEIGHT];
    float sum = 0;
#pragma GCC unroll 8
    for (size_t k = 0; k < PURITY_MAX_CLASSES; k++) {
        float part = (float)tally[k];
        sum += impurity == IMPURITY_GINI ? part * part : x_log_x(part);
    }
    return impurity == IMPURITY_GINI ? sum / (weight + 1e-9F) : sum - x_log_x(weight);
}

HOT void rate_cuts(Purity *self, const ClassWeights *total, size_t cuts, Impurity impurity) {
    int32_t whole[LANES];
    memcpy(whole, total, sizeof whole);
    for (size_t first = 0; first < cuts; first += CUT_PACK) {
#pragma omp simd simdlen(CUT_PACK)
        for (size_t i = first; i < first + CUT_PACK; i++) {
            const int32_t *left = self->left[i];
            self->purity[i] =
                purity_of(left, impurity) +
                purity_of((int32_t[LANES]){whole[0] - left[0], whole[1] - left[1], whole[2] - left[2],
                                           whole[3] - left[3], whole[4] - left[4], whole[5] - left[5], 0,
                                           whole[WEIGHT] - left[WEIGHT]},
                          impurity);
        }
    }
}

/* Tallies the leaf's rows by bin, and lists the running tallies. Returns the number of bins that hold a row.
 */
HOT size_t list_cuts(Purity *self, const Leaf *leaf, const BinnedColumn *column) {
    const uint32_t *rows = leaf->rows;
    const uint8_t *bin_of_row = column->of_row;
    const ClassWeights *of_row = self->of_row;
    size_t count = leaf->count;
    size_t used = 0;
    if (count < column->count) {
        uint64_t touched[BIN_WORDS] = {0};
        for (size_t i = 0; i < count; i++) {
            uint8_t bin = bin_of_row[rows[i]];
            self->histogram[bin] += of_row[rows[i]];
            bits_set(touched, bin);
        }
        for (size_t word = 0; word < BIN_WORDS; word++) {
            for (uint64_t bits = touched[word]; bits; bits &= bits - 1) {
                self->bin[used++] = (uint8_t)(word * 64 + (size_t)__builtin_ctzll(bits));
            }
        }
    } else {
        for (size_t i = 0; i < count; i++) {
            self->histogram[bin_of_row[rows[i]]] += of_row[rows[i]];
        }
        for (size_t bin = 0, end = column->count; bin < end; bin++) {
            self->bin[used] = (uint8_t)bin;
            used += self->histogram[bin][COUNT] > 0;
        }
    }
    ClassWeights running = {0};
    for (size_t i = 0; i < used; i++) {
        ClassWeights *cell = &self->histogram[self->bin[i]];
        running += *cell;
        *cell = (ClassWeights){0};
        memcpy(self->left[i], &running, sizeof running);
    }
    return used;
}

/* Improves `best`, whose gain is the purity of both sides, with the listed cuts. */
HOT void choose_cut(Purity *self, const ClassWeights *total, uint32_t feature, size_t cuts,
                    bool missing_right, Split *best) {
    if (self->options->impurity == IMPURITY_GINI) {
        rate_cuts(self, total, cuts, IMPURITY_GINI);
    } else {
        rate_cuts(self, total, cuts, IMPURITY_ENTROPY);
    }
    int32_t min_leaf = (int32_t)self->options->min_leaf;
    size_t first = 0;
    while (first < cuts && self->left[first][COUNT] < min_leaf) {
        first++;
    }
    while (cuts > first && (*total)[COUNT] - self->left[cuts - 1][COUNT] < min_leaf) {
        cuts--;
    }
    float top = -INFINITY;
    for (size_t i = first; i < cuts; i++) {
        top = self->purity[i] > top ? self->purity[i] : top;
    }
    if (top <= best->gain) {
        return;
    }
    size_t cut = first;
    while (self->purity[cut] != top) {
        cut++;
    }
    /* Values that no row here has are divided evenly between the sides. */
    const float *upper = self->bins->column[feature].upper;
    float threshold = upper[self->bin[cut]] / 2 + upper[self->bin[cut + 1] - 1] / 2;
    if (self->bin[0] != BIN_MISSING) {
        missing_right = 2 * self->left[cut][COUNT] < (*total)[COUNT];
    }
    *best = (Split){top, isnan(threshold) ? upper[self->bin[cut]] : threshold, (uint16_t)feature,
                    self->bin[cut], missing_right};
}

HOT Split best_split(Purity *self, const Leaf *leaf, const ClassWeights *total) {
    Split best = {.gain = -INFINITY};
    size_t columns = self->bins->columns;
    size_t wanted = self->options->features ? self->options->features : columns;
    /* As in CART forests, the draw goes on until some feature can split the node. */
    for (size_t drawn = 0; drawn < columns && (drawn < wanted || best.gain == -INFINITY); drawn++) {
        size_t other = drawn + random_below(self->random, (uint32_t)(columns - drawn));
        uint32_t feature = self->features[other];
        self->features[other] = self->features[drawn];
        self->features[drawn] = feature;

        size_t used = list_cuts(self, leaf, &self->bins->column[feature]);
        if (used < 2) {
            continue;
        }
        choose_cut(self, total, feature, used - 1, false, &best);
        if (self->bin[0] == BIN_MISSING) {
            for (size_t i = used; i-- > 0;) {
                for (size_t lane = 0; lane < LANES; lane++) {
                    self->left[i][lane] -= self->left[0][lane];
                }
            }
            choose_cut(self, total, feature, used - 1, true, &best);
        }
    }
    return best;
}

/* Whether every row has the class shares `shares`. */
HOT bool is_pure(const Purity *self, const Leaf *leaf, const float *shares) {
    size_t commonest = floats_argmax(shares, self->classes);
    for (size_t i = 0; i < leaf->count; i++) {
        const ClassWeights *row = &self->of_row[leaf->rows[i]];
        if (fabsf((float)(*row)[commonest] - shares[commonest] * (float)(*row)[WEIGHT]) >
            0.5F + 1e-6F * (float)(*row)[WEIGHT]) {
            return false;
        }
    }
    return true;
}

VECTORIZED static void open_leaf(Purity *self, Leaf *leaf, float *shares, bool may_split) {
    ClassWeights total = {0};
    for (size_t i = 0; i < leaf->count; i++) {
        total += self->of_row[leaf->rows[i]];
    }
    for (size_t k = 0; k < self->classes; k++) {
        shares[k] = (float)total[k] / (float)MAX(total[WEIGHT], 1);
    }
    if (!may_split || leaf->count < self->options->min_split || is_pure(self, leaf, shares)) {
        return;
    }
    Split best = best_split(self, leaf, &total);
    if (best.gain == -INFINITY) {
        return;
    }
    int32_t whole[LANES];
    memcpy(whole, &total, sizeof whole);
    /* A split that gains nothing is still made, since its children may gain (exclusive or). */
    best.gain = MAX((best.gain - purity_of(whole, self->options->impurity)) * 0x1p-30F, 1e-30F);
    leaf->split = best;
}

static void open_root(Criterion *criterion, Leaf *root, float *values, bool may_split) {
    open_leaf((Purity *)criterion, root, values, may_split);
}

static void open_children(Criterion *criterion, const Leaf *parent G_GNUC_UNUSED, Leaf children[2],
                          float *values, bool may_split) {
    Purity *self = (Purity *)criterion;
    open_leaf(self, &children[0], values, may_split);
    open_leaf(self, &children[1], values + self->classes, may_split);
}

Ensemble *purity_grow_tree(const Bins *bins, const Matrix *targets, const float *weights,
                           const PurityOptions *options, Random *random) {
    g_assert(targets->columns <= PURITY_MAX_CLASSES);
    g_autofree ClassWeights *of_row = g_new(ClassWeights, bins->rows);
    g_autofree uint32_t *features = order_identity(bins->columns);
    g_autofree uint32_t *rows = g_new(uint32_t, bins->rows);
    g_autofree Purity *self = g_new0(Purity, 1);
    self->criterion = (Criterion){open_root, open_children, NULL};
    self->bins = bins;
    self->options = options;
    self->classes = targets->columns;
    self->random = random;
    self->of_row = of_row;
    self->features = features;

    double total = 1e-20;
    size_t count = 0;
    for (size_t row = 0; row < bins->rows; row++) {
        total += weights[row];
        rows[count] = (uint32_t)row;
        count += weights[row] > 0;
    }
    float scale = (float)(0x1p30 / total);
    for (size_t i = 0; i < count; i++) {
        float weight = MAX(weights[rows[i]] * scale, 2);
        ClassWeights *tally = &of_row[rows[i]];
        *tally = (ClassWeights){0};
        int32_t whole = 0;
        for (size_t k = 0; k < targets->columns; k++) {
            (*tally)[k] = (int32_t)(weight * matrix_row(targets, rows[i])[k] + 0.5F);
            whole += (*tally)[k];
        }
        (*tally)[COUNT] = 1;
        (*tally)[WEIGHT] = whole;
    }
    Ensemble *tree = ensemble_new(bins->columns, targets->columns, targets->columns);
    tree_grow(tree, bins, rows, count, &self->criterion, (TreeLimits){.depth = options->depth});
    return tree;
}
