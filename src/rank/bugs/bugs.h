/* Turns the inferred faults and the ranking into the probable bugs that a person reads. */
#pragma once

#include "rank/features/features.h"

/* Appends a ProbableBug for each. Every failing test that ran anything belongs to exactly one. */
void bugs_find(const Analysis *analysis, const double *scores, GArray *bugs);
