/* Losses for gradient boosting. Each borrows its arguments, which must outlive it. */
#pragma once

#include "learn/boost.h"
#include "learn/dataset.h"

/* Squared error from `targets`, which has one column. */
Objective objective_squared(const Matrix *targets);

/* Cross-entropy of the softmax of the scores. Each row of `targets` is a distribution over the classes. */
Objective objective_softmax(const Matrix *targets);

enum { JOINT_OUTPUTS = LEVEL_COUNT + 1 };

/* Cross-entropy of both an example's level and its target: a score for each level, and then the target's
 * logit. */
Objective objective_joint(const Dataset *data);

/* Turns such scores into the chance of each level and the expected target, in place. */
void objective_joint_read(float scores[JOINT_OUTPUTS]);

/* Keeps a model from learning what only tells one group from another, which is of no use on a new group. */
typedef struct {
    Objective loss;
    const Dataset *data;
    float damping; /* a row weighs its group's size to the power -damping */
} Grouped;

/* The loss with those weights, and with each group given an offset of its own that the trees do not see. */
Objective objective_grouped(const Grouped *grouped);
