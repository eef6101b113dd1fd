/* Training with a grid search, and judging that whole procedure on rows that no step of it saw. */
#pragma once

#include "base/feedback.h"
#include "learn/cleaning.h"
#include "learn/folds.h"
#include "learn/learners.h"
#include "learn/scores.h"

/* A learner on one kind of data set, with the settings to choose among. */
typedef struct {
    Recipe recipe; /* but for its settings */
    GArray *grid;  /* Settings */
} Entrant;

typedef struct {
    const Entrant *entrants;
    size_t entrant_count;
    Cleaning cleaning;
    bool calibrate; /* give each model its intervals */
    const char *purpose;
    uint64_t seed;
    Feedback *feedback;
} Study;

typedef struct {
    Model *model;
    Settings settings; /* those that the search chose */
} Trained;

/* Returns a Trained for each entrant. Its settings and intervals come from a cross-validation within `data`,
 * by group if there are several. */
GArray *study_train(const Study *self, const Dataset *data);

typedef struct {
    Scores scores;       /* of all the tested rows together */
    Forecast *forecasts; /* for each row of the data; only those of tested rows are set */
    Trained first;       /* the model of the first fold */
} Evaluation;

/* Returns an Evaluation for each entrant: study_train on all folds but one, tested on that one, for each of
 * the first `tested_folds`. */
GArray *study_evaluate(const Study *self, const Dataset *data, const Folds *folds, unsigned tested_folds);
