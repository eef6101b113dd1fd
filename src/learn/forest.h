/* Decision trees, random forests, and AdaBoost over either. */
#pragma once

#include "learn/purity.h"

typedef struct {
    PurityOptions tree;
    unsigned trees;
    bool bootstrap; /* each tree sees a sample of the rows, drawn with replacement */
    bool balanced;  /* each class weighs the same in all */
    uint64_t seed;
} ForestOptions;

/* Returns trees that sum to class probabilities. Each row of `targets` is a distribution over the classes. */
Ensemble *forest_train(const Matrix *rows, const Matrix *targets, const ForestOptions *options);

/* Multi-class AdaBoost (SAMME) over at most `rounds` forests. It appends each Ensemble to `voters`, and the
 * weight of its vote, a float, to `votes`. It stops at a forest that makes no mistake or is no better than
 * chance. */
void forest_adaboost(const Matrix *rows, const Matrix *targets, const ForestOptions *options, unsigned rounds,
                     GPtrArray *voters, GArray *votes);
