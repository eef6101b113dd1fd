/* The settings of the learners, by name, and grids of them. */
#pragma once

#include "base/error.h"
#include "learn/backprop.h"

typedef enum {
    SETTING_DEPTH,
    SETTING_CRITERION,
    SETTING_WEIGHTS,
    SETTING_MIN_SPLIT,
    SETTING_MIN_LEAF,
    SETTING_TREES,
    SETTING_ROUNDS,
    SETTING_RATE,
    SETTING_LEAVES,
    SETTING_L2,
    SETTING_ROWS,
    SETTING_FEATURES,
    SETTING_BINS,
    SETTING_LOSS,
    SETTING_DAMPING,
    SETTING_LAYERS,
    SETTING_ACTIVATION,
    SETTING_SOLVER,
    SETTING_SCHEDULE,
    SETTING_EPOCHS,
    SETTING_BATCH,
    SETTING_COUNT,
} Setting;

typedef struct {
    double value[SETTING_COUNT];              /* a word is its place among the setting's choices */
    unsigned layers[BACKPROP_MAX_HIDDEN + 1]; /* the value of SETTING_LAYERS; ends in 0 */
    uint32_t present;                         /* a bit for each setting that has a value */
} Settings;

enum { GRID_MAX = 10000 };

/* Returns the Settings of every combination. `defaults` is like "depth=8,0 criterion=gini" and names all the
 * settings that there are; each of `overrides` (NULL, or ending in NULL) is like "depth=4,6" and replaces
 * one. An override of a setting that `defaults` lacks is skipped. */
GArray *settings_grid(const char *defaults, const char *const *overrides, GError **error);

/* Whether `override` is of a setting in `defaults`. */
bool settings_offer(const char *defaults, const char *override);

/* Returns text like "depth=8 criterion=gini". */
char *settings_describe(const Settings *self);
