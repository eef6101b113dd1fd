/* The methods of Renieres and Reiss. Each gives a set per failing test; an element scores the number that
 * hold it. */
#pragma once

#include "rank/evidence.h"

/* What the failing test runs and no passing test does. */
void set_union_score(const Evidence *evidence, double *scores);

/* What every passing test runs and the failing test does not. */
void set_intersection_score(const Evidence *evidence, double *scores);

/* What the failing test runs and the passing test that differs from it in the fewest elements does not. */
void nearest_neighbour_score(const Evidence *evidence, double *scores);
