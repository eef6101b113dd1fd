/* The command's side of the search. It starts a confined worker on each core, and watches what they find
 * until the time is up or a good patch has had its rivals tried. Then each of the best patches gets a new
 * worker, which runs the whole suite with it. Nothing that an earlier mutant did can reach that run. */
#include "experiment/mutants/search.h"

#include <math.h>
#include <unistd.h>

#include "base/files.h"
#include "base/process.h"
#include "experiment/confine/confine.h"
#include "experiment/mutants/worker.h"

/* Without a budget, the search is meant to be waited for: it ends after QUICK_SECONDS, unless the project is
 * so slow that fewer than FAIR_TRIES mutants have been tried by then. */
#define QUICK_SECONDS 7.0
#define DEFAULT_BUDGET_SECONDS 60.0
enum { FAIR_TRIES = 300 };

/* Once every failing test has a lead, more mutants are tried, since a likelier patch may be among them. Few
 * are needed after a lead that is much like a real fix. */
enum { RIVALS_TRIED = 150, FEW_RIVALS = 20 };
#define CONVINCING_WEIGHT 0.7F
#define RIVALS_SHARE 0.25 /* of the time so far, which they get even if the search is late */

enum { MOST_SUITE_RUNS = 8, MOST_RESTARTS = 50, POLL_MICROSECONDS = 10000 };

typedef struct {
    const Session *session;
    const MutantPlan *plan;
    Progress *progress;
    int64_t started;
    unsigned worker_count, launched;
    pid_t workers[MOST_WORKERS];
    uint32_t numbers[MOST_WORKERS];
} Search;

static double elapsed(const Search *self) {
    return (double)(g_get_monotonic_time() - self->started) / G_USEC_PER_SEC;
}

static bool launch(Search *self, unsigned slot, ConfinedTask task, uint32_t mutant, GError **error) {
    const RunJob *job = &self->session->job;
    self->numbers[slot] = ++self->launched;
    g_autofree char *scratch = g_strdup_printf("%s/%u", job->scratch, self->launched);
    self->progress->currents[slot] = NO_INDEX;
    Assignment assignment = {self->plan, self->progress, *job->options, self->session->places.home,
                             scratch,    self->launched, mutant,        &self->progress->currents[slot]};
    assignment.options.jobs = 1;
    assignment.options.reruns = 0;
    /* The workers share half of the machine's memory. */
    uint64_t memory = (uint64_t)sysconf(_SC_PHYS_PAGES) * (uint64_t)getpagesize() / 2 / self->worker_count;
    Confinement confinement = {(const char *const[]){job->options->root, assignment.home, NULL}, scratch,
                               memory};
    self->workers[slot] =
        make_folder(scratch, error) ? confined_start(&confinement, task, &assignment, error) : 0;
    return self->workers[slot] != 0;
}

/* If the worker died, the mutant that it was running is to blame. Others that it had taken are free again. */
static void retire(Search *self, unsigned slot) {
    bool has_died = confined_has_ended(self->workers[slot]);
    confined_finish(self->workers[slot]);
    self->workers[slot] = 0;
    for (uint32_t i = 0; i < self->plan->mutants->len; i++) {
        Trial *trial = &self->progress->trials[i];
        if (trial->state == TRIAL_TAKEN && trial->worker == self->numbers[slot]) {
            if (has_died && i == self->progress->currents[slot]) {
                progress_settle(self->progress, self->plan, i, TRIAL_FAILS);
            } else {
                progress_hand_back(self->progress, i);
            }
        }
    }
}

static void retire_all(Search *self) {
    for (unsigned slot = 0; slot < self->worker_count; slot++) {
        if (self->workers[slot]) {
            retire(self, slot);
        }
    }
}

/* Tells of each line's first lead. Returns whether the leads together may mend every failing test. */
static bool announce_leads(const Search *self, bool *is_announced, bool *is_convincing) {
    bool has_full = false;
    for (uint32_t i = 0; i < self->plan->mutants->len; i++) {
        const Trial *trial = &self->progress->trials[i];
        if (trial->state != TRIAL_MENDS) {
            continue;
        }
        const Mutant *mutant = plan_mutant(self->plan, i);
        const Target *target = plan_target_of(self->plan, i);
        bool is_full = trial->mends_all_tried && target->is_run_by_all_failing;
        has_full |= is_full;
        *is_convincing |= is_full && mutant->mutation.weight >= CONVINCING_WEIGHT;
        if (!is_announced[mutant->target]) {
            is_announced[mutant->target] = true;
            feedback_remark(self->session->job.feedback, "A change at %s:%u mends a failing test (%.1f s)",
                            target->path, mutant->mutation.line, elapsed(self));
        }
    }
    uint32_t mended = 0;
    for (uint32_t i = 0; i < self->plan->spectrum->test_count; i++) {
        mended += self->progress->is_mended[i];
    }
    return has_full || (self->plan->has_several_bugs && mended == self->plan->spectrum->failed_count);
}

/* A mutant that has mended a test is worth waiting for, even when the search is over. */
static bool has_survivor_on_trial(const Search *self) {
    for (unsigned slot = 0; slot < self->worker_count; slot++) {
        uint32_t mutant = self->progress->currents[slot];
        if (self->workers[slot] && mutant != NO_INDEX && self->progress->trials[mutant].mended &&
            !confined_has_ended(self->workers[slot])) {
            return true;
        }
    }
    return false;
}

static bool try_mutants(Search *self, double quick_seconds, double most_seconds, GError **error) {
    g_autofree bool *is_announced = g_new0(bool, self->plan->targets->len);
    uint32_t enough = UINT32_MAX;
    for (bool is_busy = true; is_busy; g_usleep(POLL_MICROSECONDS)) {
        is_busy = false;
        for (unsigned slot = 0; slot < self->worker_count; slot++) {
            if (self->workers[slot] && confined_has_ended(self->workers[slot])) {
                retire(self, slot);
            }
            if (self->progress->has_problem) {
                retire_all(self);
                return fail(error, "%s", self->progress->problem);
            }
            if (!self->workers[slot] && self->launched < MOST_RESTARTS && self->progress->allowance > 0 &&
                progress_has_untried(self->progress, self->plan) &&
                !launch(self, slot, worker_search, NO_INDEX, error)) {
                return false;
            }
            is_busy |= self->workers[slot] != 0;
        }
        uint32_t tried = self->progress->tried;
        bool is_convincing = false;
        if (announce_leads(self, is_announced, &is_convincing)) {
            quick_seconds =
                enough == UINT32_MAX ? MAX(quick_seconds, elapsed(self) * (1 + RIVALS_SHARE)) : quick_seconds;
            enough = MIN(enough, tried + (is_convincing ? FEW_RIVALS : RIVALS_TRIED));
        }
        feedback_progress(self->session->job.feedback, "Trying changes", tried, self->plan->mutants->len + 1);
        bool is_late = elapsed(self) > quick_seconds && (tried >= FAIR_TRIES || enough != UINT32_MAX);
        is_busy &= tried < enough && !is_late && elapsed(self) < most_seconds && !process_interrupted(NULL);
    }
    self->progress->is_closed = true;
    while (has_survivor_on_trial(self) && elapsed(self) < most_seconds && !process_interrupted(NULL)) {
        g_usleep(POLL_MICROSECONDS);
    }
    retire_all(self);
    return true;
}

/* Goes on while time is plentiful, or else until one patch has come through. */
static bool check_suites(Search *self, double quick_seconds, double most_seconds, GError **error) {
    g_autofree bool *is_started = g_new0(bool, self->plan->mutants->len);
    double round_seconds = 0;
    for (unsigned runs = 0, before = UINT_MAX; runs != before && runs < MOST_SUITE_RUNS;) {
        g_autoptr(GArray) leads = best_leads(self->plan, self->progress);
        double round_start = elapsed(self);
        bool has_checked = leads->len && self->progress->trials[g_array_index(leads, uint32_t, 0)].ran_suite;
        if (round_start + round_seconds > (has_checked ? quick_seconds : most_seconds) ||
            process_interrupted(NULL)) {
            break;
        }
        before = runs;
        for (guint i = 0; i < leads->len && runs - before < self->worker_count; i++) {
            uint32_t lead = g_array_index(leads, uint32_t, i);
            if (!is_started[lead] && !launch(self, runs++ - before, worker_check_suite, lead, error)) {
                return false;
            }
            is_started[lead] = true;
        }
        for (unsigned slot = 0; slot < runs - before; slot++) {
            feedback_progress(self->session->job.feedback, "Running the whole suite", before + slot,
                              leads->len + MOST_SUITE_RUNS);
            while (!confined_has_ended(self->workers[slot]) && elapsed(self) < most_seconds &&
                   !process_interrupted(NULL)) {
                g_usleep(POLL_MICROSECONDS);
            }
        }
        retire_all(self);
        round_seconds = elapsed(self) - round_start;
    }
    return true;
}

Suggestions *mutants_search(const Session *session, const Diagnosis *diagnosis, SearchLimits limits,
                            GError **error) {
    double budget = limits.budget == 0 && limits.tries ? INFINITY : limits.budget;
    int64_t started = g_get_monotonic_time();
    g_autoptr(MutantPlan) plan = mutant_plan_new(diagnosis);
    Search self = {session, plan, progress_new(plan), started,
                   MIN((unsigned)session->job.options->jobs, MOST_WORKERS)};
    self.progress->allowance = limits.tries ? limits.tries : INT32_MAX;
    /* Some of the budget is kept for running the whole suite, which needs a start and perhaps a build. */
    double reserve = 3 + 2 * plan->all_seconds;
    double most_seconds = budget > 0 ? budget : DEFAULT_BUDGET_SECONDS + 2 * reserve;
    double search_seconds = budget > 0 ? MAX(budget - reserve, budget / 2) : DEFAULT_BUDGET_SECONDS;
    bool ok = try_mutants(&self, budget > 0 ? search_seconds : QUICK_SECONDS, search_seconds, error) &&
              check_suites(&self, budget > 0 ? budget : QUICK_SECONDS + 2, most_seconds, error);
    retire_all(&self);
    feedback_progress(session->job.feedback, "", 0, 0);
    Suggestions *found = ok ? suggestions_new(plan, self.progress) : NULL;
    if (found) {
        found->seconds = elapsed(&self);
    }
    progress_free(self.progress);
    return found;
}
