/* Examples to learn from: rows of features, each with a target from 0 to 1 that also falls in one of five
 * equal levels. A learner predicts the target (regression) or its level (classification). */
#pragma once

#include "learn/matrix.h"

enum { LEVEL_COUNT = 5 };

/* Level 0 reaches up to 0.2 inclusive, and level 4 starts above 0.8. */
unsigned level_of(float target);

typedef struct {
    float target;
    uint32_t group; /* rows of one group are too alike to be split between training and testing */
    bool trivial;   /* the paper's first filter drops it */
} Example;

typedef struct {
    GStrv features;
    Matrix *rows;
    Example *examples; /* one for each row */
} Dataset;

/* Returns `rows` zeroed rows. `features` ends in NULL. */
Dataset *dataset_new(const char *const *features, size_t rows);
void dataset_free(Dataset *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Dataset, dataset_free)

static inline size_t dataset_size(const Dataset *self) {
    return self->rows->rows;
}

Dataset *dataset_take_rows(const Dataset *self, const uint32_t *rows, size_t count);
Dataset *dataset_take_features(const Dataset *self, const uint32_t *features, size_t count);

/* Returns a copy of every target. Free it with g_free. */
float *dataset_targets(const Dataset *self);

/* One more than the largest group number. */
size_t dataset_group_limit(const Dataset *self);
