/* Sorts the failing tests into groups that each have one bug. */
#pragma once

#include "rank/features/features.h"
#include "rules/contrast.h"

typedef struct {
    GArray *tests;        /* uint32_t */
    float *probabilities; /* per element: that it is this group's bug */
    Contrast *contrast;   /* what sets the tests apart, or NULL */
    GArray *top_lines;    /* uint32_t: lines at the head of the ranking that it must mark; empty at first */

    /* Private. */
    uint64_t *sample; /* the tests among the Columns' failing ones, as bits */
    float *claims;    /* per element: the part of its suspicion that comes from these tests */
} Group;

/* Returns Groups. Every failing test that ran anything is in exactly one. `scores` are the ranker's. */
GArray *groups_find(const Analysis *analysis, const double *scores);
