/* What a model of testability sees: for each top-level class, its source metrics and the features that
 * describe what stands between a test generator and its branches. */
#pragma once

#include "metrics/metrics.h"

typedef struct {
    SourceProject *project;
    GArray *columns;    /* MetricColumn: the source metrics first, then the obstacle features */
    unsigned n_metrics; /* how many of the columns are source metrics */
    GPtrArray *classes; /* SourceClass: the top-level classes with code to cover, a row each */
    double *values;     /* classes->len rows of columns->len values, all finite */
    unsigned *n_goals;  /* by row: branches, and methods without one, those of inner classes included */
    GArray **reasons;   /* by row; read them with features_reason */
} Features;

/* Reads one project from `paths`, which NULL ends. Returns NULL and sets `error` as source_project_read does.
 */
Features *features_read(const char *const *paths, SourceOptions options, GError **error);

/* Likewise from a project that has been read and not resolved, which it takes over. */
Features *features_of(SourceProject *project, GError **error);
void features_free(Features *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Features, features_free)

typedef struct {
    char *sentence;   /* "uses the network through new Socket() in open()"; the caller frees it */
    const char *path; /* of the file to look at */
    unsigned line;
    const char *topic; /* "network"; a class has one reason at most for each */
    double loss;       /* roughly, the share of the goals that the topic keeps a generator from */
} FeatureReason;

/* Gives the class's reason number `rank`, the greatest loss first. Returns false if it has not so many. */
bool features_reason(const Features *self, unsigned row, unsigned rank, FeatureReason *reason);
