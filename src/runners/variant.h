/* A variant is the way in which one call of a runner departs from the project as it stands: files with other
 * contents, another order of tests, or places to watch. It never reaches the user's own files. */
#pragma once

#include "runners/watch.h"

typedef struct {
    const char *path; /* from the root */
    GBytes *contents; /* NULL: the file is absent */
    bool is_executable;
} VariantFile;

/* It owns nothing. All zero is a plain rerun. */
typedef struct {
    const VariantFile *files;
    unsigned file_count;

    const Watch *watches;
    unsigned watch_count;

    /* The tests run one at a time in the selection's order, in one process if they share one in the suite. */
    bool is_ordered;
    bool may_load_all; /* even so, the modules of other tests may be loaded, as they are in the suite */

    const char *const *environment; /* more NAME=VALUE for the tests' processes, ending in NULL; or NULL */
    bool stops_at_failure;          /* the tests after the first failure may be left out */
    bool needs_only_verdicts;       /* messages, output and stacks may be left out */
    bool is_cold;                   /* the verdicts must be exact: no warm process may be used */
    bool has_probes; /* the tests run under the probes of the recorded run, to see if those break them */

    double timeout;   /* seconds per test, in place of the usual limit; or 0 */
    int64_t deadline; /* the g_get_monotonic_time at which the call gives up with an error; or 0 */
} Variant;
