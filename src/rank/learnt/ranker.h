/* The default method: a probability for each element from whatever evidence the run has. */
#pragma once

#include "rank/learnt/experts.h"

/* Fills `scores`, which sum to 1, and appends a ProbableBug for each cause of failure to `bugs` unless that
 * is NULL. Fails where the model is not of this release's features. */
bool ranker_diagnose(const Evidence *evidence, double *scores, GArray *bugs, GError **error);

/* Returns the log odds of each row under the model's first expert, and fills in the features that come from
 * them. */
float *ranker_first_pass(RankerFeatures *features, const Model *model);
