/* Each formula is arranged as one division of whole numbers, which is correctly rounded, so that scores that
 * are equal in theory are equal to the bit. */
#include "rank/formulas.h"

#include <math.h>

typedef struct {
    double f, p;   /* run it */
    double nf, np; /* do not */
    double F, P;
} Counts;

static Counts counts(Tally t) {
    return (Counts){t.failed,       t.passed,      t.total_failed - t.failed, t.total_passed - t.passed,
                    t.total_failed, t.total_passed};
}

/* 0/0 is no evidence; x/0 is infinite. */
static double ratio(double numerator, double denominator) {
    return numerator == 0 ? 0 : denominator == 0 ? INFINITY : numerator / denominator;
}

double formula_tarantula(Tally t) {
    Counts c = counts(t);
    double P = fmax(c.P, 1);
    return ratio(c.f * P, c.f * P + c.p * c.F);
}

static double ochiai2(Tally t) {
    Counts c = counts(t);
    return sqrt(ratio(c.f * c.f * c.np * c.np, (c.f + c.p) * (c.nf + c.np) * c.F * c.P));
}

static double dstar(Tally t) {
    Counts c = counts(t);
    return ratio(c.f * c.f, c.p + c.nf);
}

static double op2(Tally t) {
    Counts c = counts(t);
    return ratio(c.f * (c.P + 1) - c.p, c.P + 1);
}

static double barinel(Tally t) {
    Counts c = counts(t);
    return ratio(c.f, c.f + c.p);
}

static double jaccard(Tally t) {
    Counts c = counts(t);
    return ratio(c.f, c.F + c.p);
}

static double dice(Tally t) {
    Counts c = counts(t);
    return ratio(2 * c.f, c.f + c.F + c.p);
}

static double kulczynski2(Tally t) {
    Counts c = counts(t);
    return ratio(c.f * (c.f + c.p + c.F), 2 * c.F * (c.f + c.p));
}

static double ample(Tally t) {
    Counts c = counts(t);
    return ratio(fabs(c.f * c.P - c.p * c.F), c.F * c.P);
}

static double zoltar(Tally t) {
    Counts c = counts(t);
    return ratio(c.f * c.f, c.f * (c.F + c.p) + 10000 * c.nf * c.p);
}

static double gp13(Tally t) {
    Counts c = counts(t);
    return ratio(c.f * (2 * c.p + c.f + 1), 2 * c.p + c.f);
}

static double russell_rao(Tally t) {
    Counts c = counts(t);
    return ratio(c.f, c.F + c.P);
}

static double simple_matching(Tally t) {
    Counts c = counts(t);
    return ratio(c.f + c.np, c.F + c.P);
}

static double wong2(Tally t) {
    Counts c = counts(t);
    return c.f - c.p;
}

const Formula formulas[] = {
    {"tarantula", "(f/F) / (f/F + p/P)", formula_tarantula},
    {"ochiai", "f / sqrt(F (f + p))", tally_ochiai},
    {"ochiai2", "f (P - p) / sqrt((f + p) (F - f + P - p) F P)", ochiai2},
    {"dstar", "f^2 / (p + F - f)", dstar},
    {"op2", "f - p / (P + 1)", op2},
    {"barinel", "f / (f + p)", barinel},
    {"jaccard", "f / (F + p)", jaccard},
    {"dice", "2 f / (f + F + p)", dice},
    {"kulczynski2", "(f/F + f / (f + p)) / 2", kulczynski2},
    {"ample", "|f/F - p/P|", ample},
    {"zoltar", "f / (F + p + 10000 (F - f) p / f)", zoltar},
    {"gp13", "f (1 + 1 / (2 p + f))", gp13},
    {"russell-rao", "f / (F + P)", russell_rao},
    {"simple-matching", "(f + P - p) / (F + P)", simple_matching},
    {"wong2", "f - p", wong2},
    {0},
};
