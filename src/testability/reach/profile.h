/* Sums up the goals of a class, and what is known of it, as a row of features. */
#pragma once

#include "metrics/catalog.h"
#include "testability/reach/goals.h"

/* The features of a class that its relatives' rows draw on. */
typedef struct {
    bool is_known;
    double reach, setup, instance;
} Outlook;

/* Where a row is written. With `columns`, each feature's MetricColumn is added there instead, so that one
 * piece of code both names and computes a feature. */
typedef struct {
    double *values;
    GArray *columns;
    const char *limit; /* set by profile_write: the topic of the obstacles that cost most, or NULL */
    Outlook outlook;   /* likewise */
} Profile;

/* Writes one feature, whose name is `prefix` and `name` together. */
void profile_put(Profile *self, const char *prefix, const char *name, const char *meaning, double value);

/* Writes the features of `top`, whose goals the walker holds. */
void profile_write(Profile *self, const Walker *walker, const SourceClass *top, const Approach *approach);

/* Returns how much of an obstacle counts: the tenth of a kind hinders less than the first. */
static inline float profile_saturate(Obstacle obstacle, float amount) {
    return obstacle < EFFECTS ? amount : 3 * amount / (2 + amount);
}
