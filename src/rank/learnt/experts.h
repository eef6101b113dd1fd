/* The ranking model has an expert, a group of trees, for each kind of run. Trees that may look at the source
 * lean on it, and so learn too little from the rest to serve a run without any. */
#pragma once

#include "learn/model.h"
#include "rank/features/features.h"

#define RANKER_PURPOSE "ranking"

/* The trees are trained for order, which leaves them too sure. Odds raised to this power are about as often
 * right as they say, in projects that the model never saw. */
#define RANKER_TEMPERING 0.7

typedef enum {
    RUN_WITH_SOURCE,
    RUN_OF_FEW_FAILURES, /* this and the next have no source */
    RUN_OF_MANY_FAILURES,
    RUN_KINDS
} RunKind;

RunKind run_kind(const RankerFeatures *features);

/* Copies the experts. The first stands in for any other that is NULL. */
Model *experts_new(const char *const *features, Ensemble *const experts[RUN_KINDS]);

/* Fails, naming `path`, where the model was not made by experts_new. */
bool experts_check(const Model *self, const char *path, GError **error);

/* Returns what to add to the prior of each row. */
Matrix *experts_predict(const Model *self, const Matrix *rows, RunKind kind);
