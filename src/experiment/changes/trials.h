/* Runs tests in other states of the project, and remembers every result so that no run is made twice. */
#pragma once

#include "experiment/experiment.h"
#include "git/snapshot.h"

typedef enum {
    TRIAL_PASSED = 1,
    TRIAL_FAILED,  /* as it does in the working tree */
    TRIAL_DIFFERS, /* it fails in another way, or is skipped */
    TRIAL_ABSENT,  /* there is no such test */
    TRIAL_UNBUILT, /* the project does not build */
    TRIAL_STOPPED, /* the time is up */
} TrialResult;

typedef struct {
    Experiment experiment; /* its deadline may be brought forward */
    GPtrArray *company;    /* Tests that are run along with any that is asked about, to spare later runs */
    unsigned count;        /* of the runs so far */
    double last_seconds;   /* that the last run took */

    /* Private. */
    GHashTable *results;
    GHashTable *habits; /* by Test */
    double slowest_pass;
} Trials;

Trials *trials_new(const Experiment *experiment);
void trials_free(Trials *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Trials, trials_free)

TrialResult trials_ask(Trials *self, Snapshot *state, const Test *test);

/* Runs the Tests now, whatever is known, and writes the result of each. */
void trials_run(Trials *self, Snapshot *state, const GPtrArray *tests, TrialResult *results);
