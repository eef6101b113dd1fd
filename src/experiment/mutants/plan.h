/* The mutants that are worth trying for a red run, the likeliest first, and the tests that judge them. */
#pragma once

#include "mutate/mutation.h"
#include "rank/diagnosis.h"

/* A suspect line. Tests are uint32_t indices into the spectrum's. */
typedef struct {
    uint32_t element;
    const char *path; /* from the root */
    const SyntaxTree *tree;
    GArray *leading; /* one quick failing test for each probable bug that runs the line */
    GArray
        *failing; /* the failing tests that run it, and the passing ones: as many as take a second or two */
    GArray *passing;
    bool is_run_by_all_failing;
    bool runs_once; /* in each leading test, so that a condition there either holds or does not */
} Target;

typedef struct {
    uint32_t target;
    Mutation mutation;
    float priority; /* the suspicion of its line, weighted by how like a real fix it is */
    bool can_combine;
    uint32_t scout; /* the mutant with the same effect and no condition, or NO_INDEX */
} Mutant;

typedef struct {
    const Spectrum *spectrum;
    GArray *targets; /* Target */
    GArray *mutants; /* Mutant, by falling priority */
    bool has_several_bugs;
    double slowest_passing, all_seconds; /* of the tests in the run */
} MutantPlan;

/* The diagnosis must outlive the plan. */
MutantPlan *mutant_plan_new(const Diagnosis *diagnosis);
void mutant_plan_free(MutantPlan *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(MutantPlan, mutant_plan_free)

static inline const Mutant *plan_mutant(const MutantPlan *self, uint32_t index) {
    return &g_array_index(self->mutants, Mutant, index);
}

static inline const Target *plan_target_of(const MutantPlan *self, uint32_t mutant) {
    return &g_array_index(self->targets, Target, plan_mutant(self, mutant)->target);
}
