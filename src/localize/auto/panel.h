/* The ranking model is a panel of two experts. One is for bare runs, which have few failing tests and no
 * source, so that all hangs on names and on the shape of the coverage. The other is for every other run. */
#pragma once

#include "learn/model.h"
#include "localize/auto/features.h"

#define RANKER_PURPOSE "ranking"

bool panel_is_bare(const RankerFeatures *features);

/* Copies both. Where `bare` is NULL, `general` serves for all runs. */
Model *panel_new(const char *const *features, const Ensemble *general, const Ensemble *bare);

/* Fails, naming `path`, where the model was not made by panel_new. */
bool panel_check(const Model *self, const char *path, GError **error);

/* Returns what to add to the prior of each row. */
Matrix *panel_predict(const Model *self, const Matrix *rows, bool is_bare);
