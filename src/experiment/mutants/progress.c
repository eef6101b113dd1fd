/* The order of trial adapts: a line at which some mutant mended a test is nearer to the bug than its rank
 * said, and a condition is worth trying only as far as its scout mended one. */
#include "experiment/mutants/progress.h"

#include <sys/mman.h>

enum { ENOUGH_PER_LINE = 3 };
#define RESPONSIVE_LINE_GAIN 2.5F
#define SCOUTED_GAIN 6.0F

/* A scout that fails rules out every condition, unless the test comes by twice and needs it only once. */
#define UNSCOUTED_SHARE 0.4F
#define RULED_OUT_SHARE 0.05F

/* A call of the runner has hung once it takes this many times the longest so far, and this many seconds. */
#define CALL_SLOWDOWN 10
#define LEAST_CALL_SECONDS 5

Progress *progress_new(const MutantPlan *plan) {
    size_t size = sizeof(Progress) + plan->mutants->len * sizeof(Trial) +
                  plan->targets->len * sizeof(TargetTally) + plan->spectrum->test_count;
    Progress *self = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    g_assert(self != MAP_FAILED);
    self->trials = (Trial *)(self + 1);
    self->targets = (TargetTally *)(self->trials + plan->mutants->len);
    self->is_mended = (_Atomic bool *)(self->targets + plan->targets->len);
    self->size = size;
    return self;
}

void progress_free(Progress *self) {
    munmap(self, self->size);
}

bool progress_has_enough(const Progress *self, uint32_t target) {
    return self->targets[target].mending >= ENOUGH_PER_LINE;
}

static float gain_of(const Progress *self, const MutantPlan *plan, const Mutant *mutant) {
    TrialState scout = mutant->scout == NO_INDEX ? TRIAL_UNTRIED : self->trials[mutant->scout].state;
    bool is_ruled_out =
        scout == TRIAL_UNBUILT ||
        (scout == TRIAL_FAILS && g_array_index(plan->targets, Target, mutant->target).runs_once);
    return mutant->scout == NO_INDEX ? (self->targets[mutant->target].breaking ? RESPONSIVE_LINE_GAIN : 1)
           : scout >= TRIAL_BREAKS   ? SCOUTED_GAIN
           : is_ruled_out            ? RULED_OUT_SHARE
                                     : UNSCOUTED_SHARE;
}

static uint32_t best_untried(const Progress *self, const MutantPlan *plan, bool must_combine) {
    uint32_t best = NO_INDEX;
    float best_priority = -1;
    for (uint32_t i = 0;
         i < plan->mutants->len && plan_mutant(plan, i)->priority * SCOUTED_GAIN > best_priority; i++) {
        const Mutant *mutant = plan_mutant(plan, i);
        const Trial *trial = &self->trials[i];
        float priority = mutant->priority * gain_of(self, plan, mutant);
        if (trial->state == TRIAL_UNTRIED && priority > best_priority &&
            !progress_has_enough(self, mutant->target) &&
            (!must_combine || (mutant->can_combine && !trial->needs_own_build))) {
            best = i;
            best_priority = priority;
        }
    }
    return best;
}

uint32_t progress_take(Progress *self, const MutantPlan *plan, uint32_t worker, bool must_combine) {
    for (uint32_t best; self->allowance > 0 && (best = best_untried(self, plan, must_combine)) != NO_INDEX;) {
        TrialState untried = TRIAL_UNTRIED;
        if (atomic_compare_exchange_strong(&self->trials[best].state, &untried, TRIAL_TAKEN)) {
            self->trials[best].worker = worker;
            self->allowance--;
            return best;
        }
    }
    return NO_INDEX;
}

void progress_hand_back(Progress *self, uint32_t mutant) {
    self->allowance++;
    self->trials[mutant].state = TRIAL_UNTRIED;
}

void progress_settle(Progress *self, const MutantPlan *plan, uint32_t mutant, TrialState state) {
    TargetTally *tally = &self->targets[plan_mutant(plan, mutant)->target];
    tally->breaking += state == TRIAL_BREAKS;
    tally->mending += state == TRIAL_MENDS && self->trials[mutant].mends_all_tried;
    self->tried += state != TRIAL_UNBUILT;
    self->trials[mutant].state = state;
}

int64_t progress_deadline(const Progress *self, double test_seconds) {
    double seconds = LEAST_CALL_SECONDS + CALL_SLOWDOWN * self->longest_call + test_seconds;
    return g_get_monotonic_time() + (int64_t)(seconds * G_USEC_PER_SEC);
}

void progress_set_problem(Progress *self, const char *message) {
    if (!atomic_exchange(&self->has_problem, true)) {
        g_strlcpy(self->problem, message, sizeof self->problem);
    }
}

bool progress_has_untried(const Progress *self, const MutantPlan *plan) {
    return best_untried(self, plan, false) != NO_INDEX;
}
