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
    GArray *ratings;     /* as ratings_find gives them */
} Features;

/* Reads the Java files of one project from `paths`, which NULL ends. Fails as source_project_read does, and
 * where it gives no row.
 */
Features *features_read(const char *const *paths, SourceOptions options, GError **error);

/* Takes over a project that has been read and not resolved. Where it gives no row, `columns` is NULL. The
 * source metrics are measured only `with_metrics`. */
Features *features_of(SourceProject *project, bool with_metrics);

/* Tells whether any of `names`, which NULL ends, is a source metric. */
bool features_name_metric(const char *const *names);
void features_free(Features *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Features, features_free)
