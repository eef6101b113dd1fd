/* The ranking model is several experts, each a group of trees. A first expert corrects the prior. There is
 * one for each kind of run, since trees that may look at the source lean on it, and learn too little from the
 * rest to serve a run without any. In a run with source, a refining expert, which learnt from real bugs,
 * corrects the result. */
#pragma once

#include "learn/model.h"
#include "rank/features/features.h"

#define RANKER_PURPOSE "ranking"

/* The first experts are trained for order, which leaves them too sure. Odds raised to this power are about as
 * often right as they say, in projects that the model never saw. */
#define RANKER_TEMPERING 0.7

typedef enum {
    EXPERT_WITH_SOURCE,
    EXPERT_FEW_FAILURES, /* this and the next are for runs without source */
    EXPERT_MANY_FAILURES,
    FIRST_EXPERTS,
    EXPERT_REFINING = FIRST_EXPERTS,
    EXPERT_REFINING_WATCHED, /* for runs whose values were watched */
    EXPERTS
} Expert;

Expert first_expert(const RankerFeatures *features);

/* Copies the experts. EXPERT_WITH_SOURCE stands in for a first one that is NULL. The refining ones are both
 * there, or both NULL. */
Model *experts_new(const char *const *features, Ensemble *const experts[EXPERTS]);

/* Reads the model at `path`, or the built-in one if that is NULL. It then takes rows with the columns of
 * `features`, which must include all that it was trained on. */
Model *experts_load(const char *path, const char *const *features, GError **error);

bool experts_have(const Model *self, Expert expert);
Ensemble *experts_copy(const Model *self, Expert expert);

/* Returns what to add to the log odds of each row. */
Matrix *experts_predict(const Model *self, const Matrix *rows, Expert expert);
