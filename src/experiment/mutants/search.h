/* Looks for small changes that make the failing tests pass. */
#pragma once

#include "collect/session.h"
#include "mutate/mutation.h"
#include "rank/diagnosis.h"
#include "rank/patches.h"

/* A change that mends a failing test and, as far as was tried, breaks no other. */
typedef struct {
    const char *file; /* from the root */
    uint32_t line;
    MutationKind kind;
    GString *diff;
    uint32_t mended, kept; /* the failing and the passing tests that were seen to pass with it */
    bool ran_suite;        /* whether the whole suite was run with it, afresh */
    bool all_pass;
    uint32_t unjudged; /* passing tests that fail in confinement, with or without it */
} Patch;

typedef struct {
    GArray *patches;           /* Patch, the best first */
    uint32_t failing, passing; /* the tests of the run */
    uint32_t planned, tried;   /* mutants */
    uint32_t lines;            /* at which some were tried */
    bool is_cut_short;         /* mutants were left when the time was up */
    double seconds;
    GArray *responses; /* LineResponse: what the ranking should know */
} Suggestions;

/* `session` holds the store, and is not asked to run anything. `budget` is in seconds, or 0 for the default.
 * Ctrl-C ends the search with what is known. Fails where the system cannot confine the mutants. */
Suggestions *mutants_search(const Session *session, const Diagnosis *diagnosis, double budget,
                            GError **error);

/* The first `count` patches as a JSON list, without any whose diff is not UTF-8, since JSON would garble it.
 */
json_t *suggestions_json(const Suggestions *self, size_t count);

void suggestions_free(Suggestions *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Suggestions, suggestions_free)
