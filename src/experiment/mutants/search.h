/* Looks for small changes that make the failing tests pass. */
#pragma once

#include "collect/session.h"
#include "experiment/mutants/suggestions.h"

/* 0 stands for the default of each. */
typedef struct {
    double budget; /* in seconds */
    int tries;     /* the most mutants to try. Without a budget, time is then no limit */
} SearchLimits;

/* `session` holds the store, and is not asked to run anything.
 * Ctrl-C ends the search with what is known. Fails where the system cannot confine the mutants. */
Suggestions *mutants_search(const Session *session, const Diagnosis *diagnosis, SearchLimits limits,
                            GError **error);
