/* Source metrics: a project in, a row of numbers per class out. */
#pragma once

#include "metrics/catalog.h"
#include "source/project.h"

typedef struct Metrics Metrics;

/* Resolves the names in `project`, which must outlive the result, and measures it. */
Metrics *metrics_measure(SourceProject *project);
void metrics_free(Metrics *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Metrics, metrics_free)

/* Fills `row` with a value for each of metrics_class_columns; NaN where one does not apply. The class must be
 * of a measured file. */
void metrics_class_row(const Metrics *self, const SourceClass *class, double *row);

/* Returns a value for each of metrics_method_columns; they are indexed by Measure. */
const double *metrics_method_row(const Metrics *self, const SourceMethod *method);

/* Returns its totals, indexed by Measure. */
const double *metrics_class_totals(const Metrics *self, const SourceClass *class);
