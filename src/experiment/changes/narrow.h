/* Narrows the difference from an earlier state down to the hunks that make a test fail, and checks the
 * answer. */
#pragma once

#include "experiment/changes/suspicion.h"
#include "experiment/changes/trials.h"

/* Hunks that mend tests when they are undone together. */
typedef struct {
    GPtrArray *hunks;   /* Hunk, the most suspicious first */
    GPtrArray *mended;  /* the failing Tests that pass without them */
    GPtrArray *altered; /* others that fail as the first does, and in another way without them */
    unsigned broken;    /* how many passing tests were seen to fail without them */
    bool is_smallest;   /* none of the hunks can be spared */
    bool is_unsteady;   /* the test's verdict varies from run to run, so nothing is proved */

    /* Private. */
    GPtrArray *pieces;
} Remedy;

void remedy_free(Remedy *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Remedy, remedy_free)

typedef struct {
    Trials *trials;
    const Suspicion *suspicion; /* for the test to be mended */
    const GPtrArray *failures;  /* all the failing Tests */
    const Difference *difference;
    Snapshot *bad;      /* the oldest state in which the test is known to fail, or NULL */
    const char *commit; /* the commit that made all the hunks, or NULL */
    unsigned guesses;   /* how many hunks to try alone */
    bool is_hasty;      /* only a hunk that something points to is worth a run */
    int64_t patience;   /* for a hasty search: the time until which more hunks are tried alone */
    bool is_exhaustive; /* whether to go on to larger sets, because undoing all is known to mend the test */
} Narrowing;

/* The Hunks with their weights set, the most suspicious first. The test's own come last. */
GPtrArray *narrow_order(const Narrowing *self);

/* NULL if no remedy is found. It refers to the difference. */
Remedy *narrow(const Narrowing *self);
