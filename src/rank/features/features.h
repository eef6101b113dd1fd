/* What the ranker knows of each element that a failing test runs: a row of numbers, NaN where a run lacks
 * that kind of evidence. No feature depends on a project's own names or size in a way that would not
 * transfer. */
#pragma once

#include "learn/matrix.h"
#include "rank/evidence.h"
#include "rank/learnt/inference.h"

/* What the features are computed from. */
typedef struct {
    const Evidence *evidence;
    Columns *columns;
    Layout *layout;
    bool *reporters; /* see learnt/reporters.h */
    Causes *causes;
    Inference *inference;
} Analysis;

Analysis *analysis_new(const Evidence *evidence);
void analysis_free(Analysis *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Analysis, analysis_free)

typedef struct {
    const Analysis *analysis;
    uint32_t *elements; /* the element of each row */
    uint32_t *rows;     /* the row of each element, or NO_INDEX */
    uint32_t count;
    GPtrArray *names;     /* ends in NULL */
    GPtrArray *columns;   /* a float per row */
    uint32_t with_source; /* how many rows' text was found */
} RankerFeatures;

/* The columns are the same, and in the same order, for every run. */
RankerFeatures *ranker_features_new(const Analysis *analysis);
void ranker_features_free(RankerFeatures *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RankerFeatures, ranker_features_free)

/* Up to `row_count` rows from `first_row`, as a matrix. */
Matrix *ranker_features_matrix(const RankerFeatures *self, size_t first_row, size_t row_count);

/* The mixture of the views, and its logarithm, to which the trees' sum is added. */
#define FEATURE_BELIEF "belief"
#define FEATURE_PRIOR "prior"

/* The column of that name, which must have been added. */
const float *feature_column(const RankerFeatures *self, const char *name);

/* For the families of features, a file each. A new column is filled with `initial`. */
float *feature_add(RankerFeatures *self, const char *name, float initial);

/* Adds a column of NaN whose name is `name` and `ending`. */
float *feature_add_derived(RankerFeatures *self, const char *name, const char *ending);

/* Adds NAME_rank: the logarithm of the reading that ranking by `values` would cost, ties counting half.
 * It is unknown where `values` is NULL. */
void feature_add_rank(RankerFeatures *self, const char *name, const float *values);

/* Adds NAME_routine and NAME_file: the largest of `values` there, as a share of the largest of all. */
void feature_add_context(RankerFeatures *self, const char *name, const float *values);

void add_tally_features(RankerFeatures *self);
void add_inference_features(RankerFeatures *self);
void add_layout_features(RankerFeatures *self);
void add_name_features(RankerFeatures *self);
void add_text_features(RankerFeatures *self);
void add_execution_features(RankerFeatures *self);
void add_statement_features(RankerFeatures *self);
void add_observed_features(RankerFeatures *self);

/* The refining experts see what the first one made of each row. These features are unknown until filled in.
 */
void add_first_pass_features(RankerFeatures *self);
void fill_first_pass_features(RankerFeatures *self, const float *log_odds);
