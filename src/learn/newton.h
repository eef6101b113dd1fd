/* The criterion of boosted trees: a leaf takes one Newton step on the loss of its rows. */
#pragma once

#include "base/random.h"
#include "learn/boost.h"
#include "learn/tree.h"

typedef struct Newton Newton;

/* Borrows its arguments. */
Newton *newton_new(const Bins *bins, const BoostOptions *options);
void newton_free(Newton *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Newton, newton_free)

/* Row r's numbers are at r * stride. */
typedef struct {
    const float *gradients;
    const float *hessians;
    float *scores; /* each row that the tree is grown on gets its leaf's value added here */
    size_t stride;
} NewtonTask;

/* Draws the features of the next tree, and returns the criterion to grow it with. */
Criterion *newton_begin_tree(Newton *self, NewtonTask task, Random *random);
