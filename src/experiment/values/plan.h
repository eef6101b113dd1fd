/* What the experiment on values watches, and in which tests. */
#pragma once

#include "experiment/experiment.h"

/* A set of the watched tests is one integer. Its bits are the failing tests, then for each of them the part
 * that came before its last passed assertion, then the passing tests. */
typedef unsigned __int128 TestMask;
enum { MOST_FAILING = 16, FIRST_PASSING = 2 * MOST_FAILING, MASK_BITS = 128 };

#define MASK_OF(bit) ((TestMask)1 << (bit))
#define FAILING_MASK (MASK_OF(MOST_FAILING) - 1)

static inline unsigned mask_count(TestMask mask) {
    return (unsigned)(__builtin_popcountll((uint64_t)mask) + __builtin_popcountll((uint64_t)(mask >> 64)));
}

/* The source behind a Watch. */
typedef struct {
    const SyntaxTree *tree;
    const SyntaxNode *function, *body; /* `function` is NULL for a test that a macro defines */
    bool is_test;
} WatchedCode;

typedef struct {
    GArray *watches;           /* Watch: the suspect functions, the likeliest first, then the failing tests */
    GArray *code;              /* WatchedCode, for each */
    uint32_t tests[MASK_BITS]; /* the test of each bit, or NO_INDEX */
    uint32_t test_watches[MOST_FAILING]; /* the watch on each failing test's own body, or NO_INDEX */
    GArray *groups;                      /* TestMask: the failing tests of each probable bug, and of all */
} Plan;

/* NULL where there is nothing to watch. */
Plan *plan_new(const Diagnosis *diagnosis);
void plan_free(Plan *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Plan, plan_free)

static inline const Watch *plan_watch(const Plan *self, uint32_t index) {
    return &g_array_index(self->watches, Watch, index);
}

static inline const WatchedCode *plan_code(const Plan *self, uint32_t index) {
    return &g_array_index(self->code, WatchedCode, index);
}
