/* The default method: a probability for each element from whatever evidence the run has. */
#pragma once

#include "rank/evidence.h"

/* Fills `scores`, which sum to 1, and appends a ProbableBug for each cause of failure to `bugs` unless that
 * is NULL. Fails where the model is not of this release's features. */
bool ranker_diagnose(const Evidence *evidence, double *scores, GArray *bugs, GError **error);
