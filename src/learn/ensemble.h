/* A sum of decision trees, in flat arrays: what a tree, a forest and boosting all produce. */
#pragma once

#include "learn/matrix.h"

enum { ENSEMBLE_MAX_FEATURES = UINT16_MAX };

/* A row goes to node `left`, or to `left` + 1 if its value exceeds the threshold. A leaf is its own `left`,
 * so that many rows can descend in step, without a branch. */
typedef struct {
    float threshold;
    uint32_t left;
    uint16_t feature;
    uint16_t missing_right; /* 1 if a missing value goes right */
} TreeNode;

typedef struct {
    size_t features;
    size_t outputs;
    size_t width;   /* values in a node: `outputs`, or 1 where tree t adds to output t % outputs */
    GArray *roots;  /* uint32_t: the first node of each tree */
    GArray *nodes;  /* TreeNode */
    GArray *values; /* float: `width` for each node. An inner node has what it would have as a leaf */
    double *gains;  /* for each feature, the fall in loss or impurity at its splits */
} Ensemble;

/* Returns an ensemble with no trees. */
Ensemble *ensemble_new(size_t features, size_t outputs, size_t width);
void ensemble_free(Ensemble *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Ensemble, ensemble_free)

/* Adds the trees of `other`, which has the same shape, with their values multiplied by `scale`. */
void ensemble_append(Ensemble *self, const Ensemble *other, float scale);

/* Returns the sums of the trees: a row of `outputs` for each row of `rows`. */
Matrix *ensemble_predict(const Ensemble *self, const Matrix *rows);

/* Adds the trees from `first_tree` on to `sums`. */
void ensemble_accumulate(const Ensemble *self, size_t first_tree, const Matrix *rows, Matrix *sums);

/* A row whose way down a tree passes a test of some feature. */
typedef struct {
    uint32_t row;
    uint32_t node;   /* the first such test */
    uint32_t leaf;   /* where the row ends */
    uint32_t output; /* the first that the tree adds to */
} Crossing;

/* Returns every Crossing of `feature`. Only these can change when its values do. */
GArray *ensemble_find_crossings(const Ensemble *self, const Matrix *rows, size_t feature);

/* Corrects `sums`, which are those of the rows that `crossings` were found in, for `rows`, which differ from
 * those in that feature alone. */
void ensemble_revise(const Ensemble *self, const GArray *crossings, const Matrix *rows, Matrix *sums);

/* Returns whether every index is in range and every path ends, as must be checked of trees read from a file.
 */
bool ensemble_is_sound(const Ensemble *self);
