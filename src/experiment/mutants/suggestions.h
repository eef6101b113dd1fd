/* What a search for patches has come to. */
#pragma once

#include "experiment/mutants/progress.h"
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

/* The indices of the few best mutants that mend and break nothing, from several lines if there are several.
 */
GArray *best_leads(const MutantPlan *plan, const Progress *progress);

Suggestions *suggestions_new(const MutantPlan *plan, const Progress *progress);

/* The first `count` patches as a JSON list, without any whose diff is not UTF-8, since JSON would garble it.
 */
json_t *suggestions_json(const Suggestions *self, size_t count);

void suggestions_free(Suggestions *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Suggestions, suggestions_free)
