/* The criterion of decision trees and forests: a leaf holds the class shares of its rows, and a split makes
 * them purer. A row may belong to several classes in part; with the two classes "y" and "1 - y", Gini
 * impurity is the variance of y, so the same trees do regression. */
#pragma once

#include "base/random.h"
#include "learn/tree.h"

enum { PURITY_MAX_CLASSES = 6 };

typedef enum { IMPURITY_GINI, IMPURITY_ENTROPY } Impurity;

typedef struct {
    Impurity impurity;
    unsigned depth;     /* 0 is no limit */
    unsigned min_split; /* rows */
    unsigned min_leaf;  /* rows */
    unsigned features;  /* drawn anew at each node; 0 is all */
} PurityOptions;

/* Returns one tree, grown on the rows whose weight is positive. Each row of `targets` is a distribution over
 * the classes. */
Ensemble *purity_grow_tree(const Bins *bins, const Matrix *targets, const float *weights,
                           const PurityOptions *options, Random *random);
