/* The goals of one top-level class and of those inside it, each with the cost of the easiest way from a test.
 */
#pragma once

#include "testability/reach/walker.h"

typedef struct {
    Cost setup;    /* of its static initialisers */
    Cost instance; /* of the easiest way to an object of it */
} Approach;

/* Leaves the goals of `top` in the walker, which must be one that records. */
Approach goals_find(Walker *walker, const SourceClass *top);
