/* Suspiciousness formulas: each scores one element from how many passing and failing tests run it. */
#pragma once

#include "spectrum/tally.h"

typedef struct {
    const char *name;
    const char *definition; /* over f and p, the failing and passing tests that run it, of F and P in all */
    double (*score)(Tally tally);
} Formula;

/* Ends in an entry without a name. */
extern const Formula formulas[];

double formula_tarantula(Tally t);
