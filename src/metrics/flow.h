/* The metrics of one method: its size, and the shape of its control flow. */
#pragma once

#include "metrics/catalog.h"

/* Fills `values`, by Measure, up to METHOD_MEASURES. The code of lambdas counts; that of local classes does
 * not. */
void flow_measure(const SourceMethod *method, double *values);

/* Returns the ways into a case, default aside: one for each value or pattern of its label. */
unsigned flow_case_labels(const Code *self);

/* Tells whether control can run off the end of a statement, as far as its last statements show. */
bool flow_can_complete(const Code *statement);

/* Each measures the body of a method. */
double flow_count_paths(const Code *body);
double flow_count_knots(const Code *body);
unsigned flow_essential_complexity(const Code *body);

/* Returns what a node adds to cyclomatic complexity, without its children. */
unsigned flow_decisions(const Code *self);
