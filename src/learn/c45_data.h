/* What the parts of C4.5 share: the coded table, and weighted rows on their way down a tree. */
#pragma once

#include "learn/c45.h"

/* Weights and gains closer than this are equal. */
#define C45_TOLERANCE 1e-6

typedef struct {
    bool numeric;
    uint32_t values; /* labels, or distinct numbers; also the code of a missing cell */
    uint32_t *codes; /* per row: the label, or the rank of the number */
    bool borrowed;   /* `codes` belongs to the table */
    double *levels;  /* numeric: the number of each rank */
    bool binned;     /* few enough values for a bin each, from `first_bin` on, with one more for missing */
    uint32_t first_bin;
    uint32_t commonest; /* the code that rows leave out of their lists of bins */
} C45Column;

/* The rank of the first number of a numeric column that is not below `value`. */
uint32_t c45_rank(const C45Column *column, double value);

struct C45Data {
    const Table *attributes;
    const int32_t *class_of; /* per row */
    size_t classes, rows, width;
    C45Column *columns;
    bool has_missing, doubts_deep_splits;
    size_t bins;
    /* Row r falls into row_bins[row_starts[r] .. row_starts[r + 1]) and into each other column's commonest
     * bin. Categories are mostly absent, so counting the exceptions is several times quicker. */
    size_t *row_starts;
    uint32_t *row_bins;
};

typedef struct {
    uint32_t row;
    int32_t class;
    double weight;
} C45Row;

typedef struct {
    C45Row *rows;
    size_t count;
} C45Rows;

static inline bool c45_is_above(const C45Node *node, double value) {
    return value - node->threshold >= C45_TOLERANCE;
}

/* Rows divided among the branches of a node. */
typedef struct {
    C45Rows *branches;
    C45Row *copies; /* NULL if no value was missing; then the branches are ranges of the given rows */
} C45Partition;

/* Divides `rows`, which it may reorder. A row whose value is missing goes down every branch in proportion. */
C45Partition c45_partition(const C45Data *data, const C45Node *node, C45Rows rows);
void c45_partition_clear(C45Partition *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(C45Partition, c45_partition_clear)

/* The branch that all of `rows`, at least one, take; `node->branch_count` if there is none. */
size_t c45_common_branch(const C45Data *data, const C45Node *node, C45Rows rows);

/* Sets the weights and prediction of `node` from `rows`; with none it predicts `fallback`. */
void c45_node_count(C45Node *node, const C45Data *data, C45Rows rows, int32_t fallback);

/* The first of the heaviest classes. */
int32_t c45_heaviest_class(const double *weights, size_t classes);

/* Frees the branches of `node`. */
void c45_node_make_leaf(C45Node *node);

/* Replaces subtrees by a leaf, or by their heaviest branch, where that should err no more on unseen rows.
 * `rows` are as growing the tree left them. */
void c45_prune(C45Node *root, const C45Data *data, C45Rows rows, double confidence);
