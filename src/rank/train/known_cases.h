/* Sets of runs with known faults, and the ranker's accuracy on projects that its model never saw. */
#pragma once

#include "learn/model.h"
#include "rank/cost.h"

typedef struct KnownCases KnownCases;

/* Each folder of the two lists, which end in NULL, is a set: it has a folder per case, with a run and its
 * faults.csv. A case's project is its folder's name up to the first '-'. `real` may be NULL. For refining,
 * the models keep the built-in first experts, and every run needs its source. */
KnownCases *known_cases_load(char *const *seeded, char *const *real, bool is_for_refining, Feedback *feedback,
                             GError **error);
void known_cases_free(KnownCases *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(KnownCases, known_cases_free)

/* Trains on every case. */
Model *known_cases_train(const KnownCases *self);

typedef struct {
    const char *set;
    CostSummary ranker;
    const char *best_formula; /* on this set, by the geometric mean over its faults */
    CostSummary formula;
} SetAccuracy;

/* Scores each project by a model trained without it, which is saved as PROJECT.model in `folder` unless that
 * is NULL. With `folds` above 0, projects are left out in that many groups, which is quicker. Returns
 * SetAccuracy. */
GArray *known_cases_hold_out(const KnownCases *self, unsigned folds, const char *folder, Feedback *feedback,
                             GError **error);
