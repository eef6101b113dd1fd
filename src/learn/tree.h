/* The one tree grower. It keeps the rows of each open leaf together and splits the most promising leaf first;
 * a Criterion says what a leaf predicts and where it is best cut. */
#pragma once

#include "learn/bins.h"
#include "learn/ensemble.h"

/* Rows in bins 1 to `bin` go left. */
typedef struct {
    float gain; /* zero if the leaf should stay a leaf */
    float threshold;
    uint16_t feature;
    uint8_t bin;
    uint8_t missing_right;
} Split;

typedef struct {
    uint32_t *rows;
    uint32_t count;
    uint32_t node; /* counted from the tree's root */
    uint32_t depth;
    Split split;
} Leaf;

typedef struct Criterion Criterion;
struct Criterion {
    /* Both write each new leaf's values and, if `may_split`, its best split. */
    void (*open_root)(Criterion *self, Leaf *root, float *values, bool may_split);
    void (*open_children)(Criterion *self, const Leaf *parent, Leaf children[2], float *values,
                          bool may_split);
    /* Told of each final leaf. May be NULL. */
    void (*close_leaf)(Criterion *self, const Leaf *leaf, const float *values);
};

/* Zero is no limit. */
typedef struct {
    unsigned depth;
    unsigned leaves;
} TreeLimits;

/* Grows a tree on `rows`, which it reorders, and adds it to `ensemble`. */
void tree_grow(Ensemble *ensemble, const Bins *bins, uint32_t *rows, size_t count, Criterion *criterion,
               TreeLimits limits);
