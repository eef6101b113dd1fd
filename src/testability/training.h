/* The whole of `train`: entrants from the user's choices, their evaluation, the analysis and the final model.
 */
#pragma once

#include "learn/analysis.h"
#include "learn/study.h"
#include "testability/splits.h"

/* Texts are as the user gave them, and NULL asks for the default. */
typedef struct {
    const char *learners;    /* "forest,mlp" */
    const char *data_sets;   /* "DS1,DS4" */
    const char *const *grid; /* "depth=4,8", ... */
    const char *split;
    const char *folds; /* a number, or a file */
    Cleaning cleaning;
    bool paper; /* the paper's learners, data sets and cleaning, as classifiers */
    bool classify;
    bool holdout; /* test only the first fold */
    bool evaluate;
    bool intervals;
    bool analyse;
    bool keep_model;
    uint64_t seed;
} TrainingOptions;

typedef struct {
    TrainingOptions options; /* with what `paper` implies */
    GArray *entrants;        /* Entrant */
    SplitUnit split;

    /* Set by training_run. */
    const Samples *samples;
    Folds *folds;
    unsigned tested_folds;
    GArray *evaluations; /* Evaluation, for each entrant; NULL without evaluation */
    size_t best;         /* the entrant that is analysed and kept */
    FeatureAnalysis *analysis;
    GArray *kept; /* one Trained, on all the rows; or NULL */
} Training;

/* Checks the options, which is quick, so that a mistake in them is found before any data is read. */
Training *training_new(const TrainingOptions *options, GError **error);
void training_free(Training *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Training, training_free)

/* `samples` must outlive `self`. */
bool training_run(Training *self, Samples *samples, Feedback *feedback, GError **error);

/* "DS1" as it is, "DS2" scaled, "DS3" with selected features, "DS4" both. */
const char *training_data_set_name(const Recipe *recipe);

/* The quality attribute that a feature measures, such as "size"; "other" if it is not one of ours. */
const char *training_feature_attribute(const char *feature);
