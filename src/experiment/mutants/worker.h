/* The confined side of the search. A worker has a runner of its own, and tries mutants until none is left,
 * the command ends it, or a mutant has damaged its view of the project. */
#pragma once

#include "collect/session.h"
#include "experiment/mutants/progress.h"

/* What a worker is started with. */
typedef struct {
    const MutantPlan *plan;
    Progress *progress;
    RunOptions options;
    const char
        *home; /* of the user's session, with its builds: used where an overlay hides what is written there */
    const char *scratch; /* used where not */
    uint32_t number;
    uint32_t mutant;           /* for worker_check_suite */
    _Atomic uint32_t *current; /* in shared memory: the mutant whose code runs now, or NO_INDEX */
} Assignment;

/* The two ConfinedTasks. The second runs the whole suite with one mutant, afresh. */
void worker_search(bool has_overlay, void *assignment);
void worker_check_suite(bool has_overlay, void *assignment);

/* The rest is shared by the worker's files. */
typedef struct {
    const Assignment *assignment;
    const MutantPlan *plan;
    Progress *progress;
    Session *session;
    uint8_t *facts;  /* TestFacts for each test */
    double *seconds; /* the longest that each test has taken unchanged */
    GHashTable *stamps;
} Worker;

/* The program with a mutant, and the same without it in whatever form is cheapest to run next. */
typedef struct {
    Variant changed, unchanged;
} VariantPair;

/* trial.c: runs the mutant's tests and settles it. Returns false if the worker cannot go on. */
bool trial_run(Worker *self, uint32_t mutant, const VariantPair *variants);

/* Runs a leading test of the mutant. Returns false with the cause if the variant does not build. */
bool trial_build(Worker *self, uint32_t mutant, Variant variant, GError **error);

/* Tells whether a source or test file differs from when the worker began. */
bool worker_is_damaged(const Worker *self);

/* Tries one mutant in a build of its own. */
bool worker_try_alone(Worker *self, uint32_t mutant);

/* batch.c: takes more mutants to go with `first`, and tries them all in one build. */
bool batch_run(Worker *self, uint32_t first);
