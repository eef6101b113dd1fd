/* A trained model with the names of its features: what is saved, loaded and asked for predictions. */
#pragma once

#include "base/error.h"
#include "learn/ensemble.h"
#include "learn/network.h"

typedef enum {
    MODEL_SUM,     /* one ensemble, whose sums are the outputs */
    MODEL_SOFTMAX, /* one ensemble, whose sums are the scores of classes */
    MODEL_VOTE,    /* several ensembles, each voting for one class */
    MODEL_NETWORK,
    MODEL_KIND_COUNT,
} ModelKind;

typedef struct {
    char *purpose; /* "testability": keeps one command's model from being used by another */
    GStrv features;
    ModelKind kind;
    GPtrArray *ensembles; /* Ensemble */
    GArray *votes;        /* float: for MODEL_VOTE, the weight of each ensemble */
    Network *network;
    GPtrArray *table_names; /* see model_set_table */
    GPtrArray *tables;
} Model;

/* Returns a model that has yet to be given its ensembles or its network. `features` ends in NULL. */
Model *model_new(const char *purpose, const char *const *features, ModelKind kind);

/* Returns a MODEL_SUM, which takes over `ensemble`. */
Model *model_from_ensemble(const char *purpose, const char *const *features, Ensemble *ensemble);

void model_free(Model *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Model, model_free)

size_t model_outputs(const Model *self);

/* The table that scales the features before they reach the learner: a row to subtract, and a row of factors.
 */
#define MODEL_SCALING "scaling"

/* Stores numbers with the model, such as a calibration, and takes over `table`. */
void model_set_table(Model *self, const char *name, Matrix *table);

/* NULL if there is no such table. */
const Matrix *model_table(const Model *self, const char *name);

/* Returns the place among `available`, which ends in NULL, of each of the model's features: the columns for
 * matrix_take_columns. Fails, naming `path`, if one is not there. Free it with g_free. */
uint32_t *model_match_features(const Model *self, const char *const *available, const char *path,
                               GError **error);

/* Returns model_outputs numbers for each row, whose columns are the model's features in order. */
Matrix *model_predict(const Model *self, const Matrix *rows);

/* The first and last step of model_predict. The first returns NULL if the model does not scale. The last is
 * for a model of trees: `sums` has a Matrix for each of its ensembles, and is used up. */
Matrix *model_scale(const Model *self, const Matrix *rows);
Matrix *model_conclude(const Model *self, GPtrArray *sums);

/* Returns each feature's share of the fall in impurity or loss, or NULL for a network. Free it with g_free.
 */
float *model_split_importance(const Model *self);
