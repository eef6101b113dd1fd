/* Sets of runs with known faults, and the ranker's accuracy on projects that its model never saw. */
#pragma once

#include "learn/model.h"
#include "localize/cost.h"

typedef struct Casebook Casebook;

/* Each folder of the two lists, which end in NULL, is a set: it has a folder per case, with a run and its
 * faults.csv. A case's project is its folder's name up to the first '-'. `real` may be NULL. */
Casebook *casebook_load(char *const *seeded, char *const *real, Feedback *feedback, GError **error);
void casebook_free(Casebook *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Casebook, casebook_free)

/* Trains on every case. */
Model *casebook_train(const Casebook *self);

typedef struct {
    const char *set;
    CostSummary ranker;
    const char *best_formula; /* on this set, by the geometric mean over its faults */
    CostSummary formula;
} SetAccuracy;

/* Scores each project by a model trained without it, which is saved as PROJECT.model in `folder` unless that
 * is NULL. With `folds` above 0, projects are left out in that many groups, which is quicker. Returns
 * SetAccuracy. */
GArray *casebook_hold_out(const Casebook *self, unsigned folds, const char *folder, Feedback *feedback,
                          GError **error);
