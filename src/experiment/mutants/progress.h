/* What the confined workers have found so far. It lies in memory that they share with the command, and that
 * the programs they start do not get. A worker takes the best mutant that nobody has taken, so none waits for
 * another. */
#pragma once

#include <stdatomic.h>

#include "experiment/mutants/plan.h"

typedef enum {
    TRIAL_UNTRIED,
    TRIAL_TAKEN,
    TRIAL_UNBUILT, /* it does not compile */
    TRIAL_FAILS,   /* it mends no failing test */
    TRIAL_BREAKS,  /* it mends one, but breaks a passing test */
    TRIAL_MENDS,   /* it mends one, and breaks none of those tried */
} TrialState;

/* What became of one mutant. `state` is written last. */
typedef struct {
    _Atomic TrialState state;
    uint32_t worker;       /* that took it */
    bool needs_own_build;  /* it could not share one after all */
    bool mends_all_tried;  /* of the failing tests */
    uint32_t mended, kept; /* the failing and the passing tests that passed with it */

    /* From a run of the whole suite. `unjudged` tests passed in the stored run, but fail confined even
     * unchanged. */
    _Atomic bool ran_suite;
    bool all_pass;
    uint32_t unjudged;
} Trial;

typedef struct {
    _Atomic uint32_t breaking, mending; /* the line's mutants in those states */
} TargetTally;

enum { MOST_WORKERS = 16 };

typedef struct {
    _Atomic uint32_t tried;
    _Atomic int32_t allowance;               /* how many more mutants may be taken */
    _Atomic double longest_call;             /* of a runner without a mutant, start and build included */
    _Atomic bool is_closed;                  /* no more trials are to begin */
    _Atomic uint32_t currents[MOST_WORKERS]; /* the mutant whose code runs now in each place, or NO_INDEX */
    _Atomic bool has_problem;                /* one that no other mutant would avoid */
    char problem[4096];
    TargetTally *targets;
    Trial *trials;
    _Atomic bool *is_mended; /* for each test of the spectrum: by some mutant that breaks nothing */

    size_t size; /* private */
} Progress;

Progress *progress_new(const MutantPlan *plan);
void progress_free(Progress *self);

/* Takes the best untried mutant, or the best that can share a build. NO_INDEX where none is left. */
uint32_t progress_take(Progress *self, const MutantPlan *plan, uint32_t worker, bool must_combine);

bool progress_has_untried(const Progress *self, const MutantPlan *plan);

/* Makes a taken mutant untried again. */
void progress_hand_back(Progress *self, uint32_t mutant);

void progress_settle(Progress *self, const MutantPlan *plan, uint32_t mutant, TrialState state);

/* Tells whether the line has enough mutants that mend, so that its others can be left. */
bool progress_has_enough(const Progress *self, uint32_t target);

/* The Variant's deadline for a mutant whose tests may take so long. A test's own limit does not end a mutant
 * that hangs before or after it, as while a module is loaded. */
int64_t progress_deadline(const Progress *self, double test_seconds);

/* Keeps the first problem only. */
void progress_set_problem(Progress *self, const char *message);
