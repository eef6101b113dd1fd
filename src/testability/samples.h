/* Labelled classes as a data set, measured from source or read from a table of metrics. */
#pragma once

#include "base/feedback.h"
#include "learn/dataset.h"
#include "testability/labels.h"

typedef struct {
    Dataset *data;       /* its groups are not yet set */
    GPtrArray *projects; /* the name of each row's project; "" if unknown */
    GPtrArray *classes;  /* the name of each row's class */
} Samples;

/* Patterns of feature names, with * and ?. Each list may be NULL. */
typedef struct {
    const char *const *only;
    const char *const *ignore;
    bool paper; /* from source, take the paper's metrics instead of the class's own and its obstacles */
} FeatureChoice;

/* Each of `paths`, which ends in NULL, is a project and gives it its name. Unlabelled classes are left out.
 */
Samples *samples_from_sources(const char *const *paths, const Labels *labels, FeatureChoice choice,
                              Feedback *feedback, GError **error);

/* Every numeric column that is no outcome or identifier is a feature. Where `labels` is NULL, the table's own
 * coverage column is the label. */
Samples *samples_from_table(const char *path, const Labels *labels, FeatureChoice choice, Feedback *feedback,
                            GError **error);

void samples_free(Samples *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Samples, samples_free)
