/* Quinlan's C4.5 decision trees, with the choices of Weka's J48: nominal and numeric attributes, missing
 * values, collapsing, error-based pruning with subtree raising, and stratified cross-validation. */
#pragma once

#include "table/table.h"

typedef struct {
    double confidence; /* of pruning, in (0, 0.5]: the lower, the smaller the tree */
    double min_rows;   /* that two branches of a split must reach */
    bool prune;
} C45Options;

#define C45_DEFAULTS ((C45Options){.confidence = 0.25, .min_rows = 2, .prune = true})

typedef struct C45Node {
    size_t branch_count;      /* 0 in a leaf */
    struct C45Node *branches; /* nominal: one per label; numeric: up to the threshold, and above it */
    size_t column;            /* the attribute tested */
    double threshold;
    double *class_weights; /* of the training rows that arrive; a row with a missing value arrives in part */
    double weight;         /* their sum */
    int32_t prediction;
    double estimated_errors; /* on unseen rows, as pruning reckons */
    size_t row_count;        /* pruning's too: how many rows arrive, */
    bool shares_rows;        /* and whether any of them lacks the value tested */
} C45Node;

/* Attributes and classes coded for learning, once for any number of trees. It borrows both arguments.
 * `classes` is nominal, with at least one label; rows whose class is missing are left out. */
typedef struct C45Data C45Data;
C45Data *c45_data_new(const Table *attributes, const Column *classes);
void c45_data_free(C45Data *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(C45Data, c45_data_free)

/* Departs from C4.5: a branch ends after a long row of splits that chance would explain. Among hundreds of
 * derived columns some always seems to help, and the tree would grow a thousand levels of noise. */
void c45_data_doubt_deep_splits(C45Data *self);

/* Learns a tree from the rows for which `training` is true, or from all rows if it is NULL. */
C45Node *c45_learn(const C45Data *data, const bool *training, C45Options options);
void c45_free(C45Node *root);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(C45Node, c45_free)

/* The branch of `node` that `row` takes, or -1 if its value is missing. `attributes` has the columns and
 * labels that the tree was learnt from. */
int c45_branch(const C45Node *node, const Table *attributes, size_t row);

/* The most probable of the `classes` classes for `row`. */
int32_t c45_predict(const C45Node *root, const Table *attributes, size_t row, size_t classes);

size_t c45_leaves(const C45Node *root);

/* Predicts each row by a tree learnt from the other folds, which are stratified and always drawn alike.
 * Returns a class per row, COLUMN_MISSING where the row has none; g_free it. `folds` is at least 2. Each is
 * an OpenMP task, so they run side by side within a parallel region. */
int32_t *c45_cross_validate(const C45Data *data, size_t folds, C45Options options);
