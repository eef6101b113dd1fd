/* A harness is the project's own way to run its tests: CTest, Meson, a Make target or a script. It runs that
 * command under a trace, reads the verdicts that the command gives, and finds the starts that belong to each.
 */
#pragma once

#include "runners/native/harness/round.h"

typedef struct Harness Harness;
struct Harness {
    GPtrArray *tests;  /* their names, in order; NULL if only a run can tell */
    bool builds_tests; /* so the programs are not up to date before it has run */

    /* Runs the tests of `names`, or all if that is NULL, and reports each to the round. It may run others
     * too. */
    bool (*run)(Harness *self, Round *round, const GPtrArray *names, GError **error);

    void (*free)(Harness *self);

    bool has_added_jobs; /* it has run tests side by side that the project's own command runs in turn */
    bool is_narrowed;    /* the user has chosen among `tests`, and only a run can tell which */
};

/* Each of these two returns NULL with `error` unset if there are no tests. `configuration` may be NULL. */
Harness *ctest_harness_new(const Build *build, const char *configuration, GError **error);
Harness *meson_harness_new(const Build *build, GError **error);

/* The harness of any command, which is run in the copy. */
Harness *script_harness_new(const Build *build, const char *const *command);

/* The same for a build in which a test or a tool fails. */
Harness *script_harness_of_build(const Build *build, const char *const *command);

/* The same for the first of several commands, run in the tree, that fails or starts an instrumented program.
 * If none does, the round's `found_nothing` is set. */
Harness *script_harness_of_guesses(const Build *build, GPtrArray *commands);
