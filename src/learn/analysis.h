/* Which features a model rests on, and how the leading ones relate to each other: the paper's analysis. */
#pragma once

#include "base/feedback.h"
#include "learn/correlation.h"
#include "learn/dataset.h"
#include "learn/model.h"

enum { ANALYSIS_LEADERS = 20, ANALYSIS_CLUSTERS = 5, ANALYSIS_REPEATS = 30 };

typedef struct {
    char *name;
    float impurity;       /* its share of the fall in impurity or loss; NaN for a network */
    float permutation;    /* the mean fall in scores_merit when its column is shuffled */
    float permutation_sd; /* over the repeats */
    float correlation;    /* Pearson's, with the target */
    unsigned cluster;     /* from 1 for a leader, and otherwise 0 */
    bool represents;      /* it is the most important of its cluster */
} Importance;

typedef struct {
    Importance *features; /* by falling permutation importance */
    size_t count;
    size_t leaders; /* the first features, which the next two describe */
    Matrix *correlations;
    Merge *merges;
} FeatureAnalysis;

/* `unseen` holds rows that the model was not trained on, and `all` those on which to measure correlations. */
FeatureAnalysis *feature_analysis_new(const Model *model, const Dataset *unseen, const Dataset *all,
                                      uint64_t seed, Feedback *feedback);
void feature_analysis_free(FeatureAnalysis *self);
