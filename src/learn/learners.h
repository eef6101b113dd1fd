/* The learners that a user can name, and fitting one to a data set. */
#pragma once

#include "learn/dataset.h"
#include "learn/model.h"
#include "learn/settings.h"

typedef struct Recipe Recipe;

typedef struct {
    const char *name;
    const char *defaults; /* every setting that it has, as a grid for settings_grid */
    bool only_classifies;
    bool needs_scaling;
    /* Each row of `targets` is a distribution: over the levels, or for regression (1 - y, y). */
    void (*fit)(Model *model, const Dataset *data, const Matrix *targets, const Recipe *recipe);
} Learner;

/* Boosting, and then the paper's five. The last has no name. */
const Learner *learners_list(void);

/* Returns NULL and sets `error`, naming the choices, if there is no such learner. */
const Learner *learner_find(const char *name, GError **error);

/* All that decides a model, given its training rows. */
struct Recipe {
    const Learner *learner;
    Settings settings;
    bool classify; /* the level, rather than regress the target */
    bool scale;    /* min-max */
    bool select;   /* RECIPE_SELECTED features, by CFS */
    uint64_t seed;
};

enum { RECIPE_SELECTED = 20 };

Model *recipe_fit(const Recipe *self, const Dataset *data, const char *purpose);
