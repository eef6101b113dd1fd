/* What a ranking costs its reader, where the faults are known. */
#pragma once

#include "formats/faults.h"

/* For each fault, the lines read to reach it: one, the innocent lines above its best line, and the expected
 * share of those tied with that. Free with g_free. */
double *cost_of_faults(const double *scores, size_t element_count, const GArray *faults);

typedef struct {
    double read;  /* the share of all elements */
    double found; /* the share of the faulty ones among them */
} CurvePoint;

/* The corners of the cost-effectiveness curve, from (0, 0) to (1, 1). A tie is a straight stretch. */
GArray *cost_curve(const double *scores, size_t element_count, const GArray *faults);

/* How one method fares on one run. */
typedef struct {
    const char *method;
    double *costs;
    GArray *curve;
} Scorecard;

void scorecard_clear(void *scorecard);

typedef struct {
    size_t cases, faults;
    size_t top1; /* cases in which a fault stands alone at the top */
    double log_first, log_each, sum;
} CostSummary;

void cost_summary_add(CostSummary *self, const double *costs, size_t count);

/* Geometric means over each case's first fault and over all faults, and the plain mean over all faults. */
double cost_summary_first(const CostSummary *self);
double cost_summary_each(const CostSummary *self);
double cost_summary_mean(const CostSummary *self);
