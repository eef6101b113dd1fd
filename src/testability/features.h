/* What a model of testability sees: for each top-level class, its source metrics and the features that
 * describe what stands between a test generator and its branches. */
#pragma once

#include "metrics/metrics.h"

typedef struct {
    SourceProject *project;
    GArray *columns;     /* MetricColumn: the source metrics first, then the obstacle features */
    unsigned n_metrics;  /* how many of the columns are source metrics */
    GPtrArray *classes;  /* SourceClass: the top-level Java classes with code to cover, a row each */
    double *values;      /* classes->len rows of columns->len values, all finite */
    unsigned *n_goals;   /* by row: branches, and methods without one, those of inner classes included */
    const char **limits; /* by row: what holds a generator back most, or NULL */
} Features;

/* Reads the Java files of one project from `paths`, which NULL ends. Fails as source_project_read does, and
 * where it gives no row.
 */
Features *features_read(const char *const *paths, SourceOptions options, GError **error);

/* Takes over a project that has been read and not resolved. Where it gives no row, `columns` is NULL. */
Features *features_of(SourceProject *project);
void features_free(Features *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Features, features_free)

/* Tells whether the class is at the top level of a measured file, and has code to cover. */
bool class_is_rated(const SourceProject *project, const SourceClass *class);
