/* The command's side of the search. It starts a confined worker on each core, and watches what they find
 * until the time is up or a good patch has had its rivals tried. Then each of the best patches gets a new
 * worker, which runs the whole suite with it. Nothing that an earlier mutant did can reach that run. */
#include "experiment/mutants/search.h"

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

/* Once every failing test has a lead, so many more mutants are tried, since a likelier patch may be among
 * them. */
enum { RIVALS_TRIED = 150 };

enum {
    MOST_PATCHES = 5,
    MOST_PER_LINE = 2,
    MOST_SUITE_RUNS = 8,
    MOST_RESTARTS = 50,
    POLL_MICROSECONDS = 10000
};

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
            trial->state = has_died && i == self->progress->currents[slot] ? TRIAL_FAILS : TRIAL_UNTRIED;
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

static bool has_untried(const Search *self) {
    for (uint32_t i = 0; i < self->plan->mutants->len; i++) {
        if (self->progress->trials[i].state == TRIAL_UNTRIED &&
            !progress_has_enough(self->progress, plan_mutant(self->plan, i)->target)) {
            return true;
        }
    }
    return false;
}

/* Tells of each line's first lead. Returns whether the leads together may mend every failing test. */
static bool announce_leads(const Search *self, bool *is_announced) {
    bool has_full = false;
    for (uint32_t i = 0; i < self->plan->mutants->len; i++) {
        const Trial *trial = &self->progress->trials[i];
        if (trial->state != TRIAL_MENDS) {
            continue;
        }
        const Mutant *mutant = plan_mutant(self->plan, i);
        const Target *target = plan_target_of(self->plan, i);
        has_full |= trial->mends_all_tried && target->is_run_by_all_failing;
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
    return has_full || mended == self->plan->spectrum->failed_count;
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
            if (!self->workers[slot] && self->launched < MOST_RESTARTS && has_untried(self) &&
                !launch(self, slot, worker_search, NO_INDEX, error)) {
                return false;
            }
            is_busy |= self->workers[slot] != 0;
        }
        uint32_t tried = self->progress->tried;
        enough = announce_leads(self, is_announced) ? MIN(enough, tried + RIVALS_TRIED) : enough;
        feedback_progress(self->session->job.feedback, "Trying changes", tried, self->plan->mutants->len + 1);
        bool is_late = elapsed(self) > quick_seconds && (tried >= FAIR_TRIES || enough != UINT32_MAX);
        is_busy &= tried < enough && !is_late && elapsed(self) < most_seconds && !process_interrupted(NULL);
    }
    retire_all(self);
    return true;
}

/* The share of the failing tests that a mutant mends, estimated where only some of them were run. */
static double share_mended(const Search *self, uint32_t mutant) {
    const Trial *trial = &self->progress->trials[mutant];
    bool may_mend_all = !trial->ran_suite && trial->mends_all_tried &&
                        plan_target_of(self->plan, mutant)->is_run_by_all_failing;
    return may_mend_all ? 1 : (double)trial->mended / self->plan->spectrum->failed_count;
}

/* The plan's order decides between equals. */
static int compare_leads(const void *left, const void *right, void *data) {
    const Search *self = data;
    uint32_t a = *(const uint32_t *)left, b = *(const uint32_t *)right;
    double first = self->progress->trials[a].all_pass + share_mended(self, a);
    double second = self->progress->trials[b].all_pass + share_mended(self, b);
    return first != second ? (first < second) - (first > second) : (int)a - (int)b;
}

/* The best mutants that mend and break nothing, from several lines if there are several. */
static GArray *best_leads(const Search *self) {
    GArray *leads = g_array_new(false, false, sizeof(uint32_t));
    for (uint32_t i = 0; i < self->plan->mutants->len; i++) {
        if (self->progress->trials[i].state == TRIAL_MENDS) {
            g_array_append_val(leads, i);
        }
    }
    g_array_sort_with_data(leads, compare_leads, (void *)self);
    g_autofree unsigned *per_line = g_new0(unsigned, self->plan->targets->len);
    guint kept = 0;
    for (guint i = 0; i < leads->len && kept < MOST_PATCHES; i++) {
        uint32_t lead = g_array_index(leads, uint32_t, i);
        g_array_index(leads, uint32_t, kept) = lead;
        kept += per_line[plan_mutant(self->plan, lead)->target]++ < MOST_PER_LINE;
    }
    return g_array_set_size(leads, kept);
}

/* Goes on while time is plentiful, or else until one patch has come through. */
static bool check_suites(Search *self, double quick_seconds, double most_seconds, GError **error) {
    g_autofree bool *is_started = g_new0(bool, self->plan->mutants->len);
    double round_seconds = 0;
    for (unsigned runs = 0, before = UINT_MAX; runs != before && runs < MOST_SUITE_RUNS;) {
        g_autoptr(GArray) leads = best_leads(self);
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

static void clear_patch(void *patch) {
    g_string_free(((Patch *)patch)->diff, true);
}

/* One LineResponse for each line at which a mutant mended a test: that of the most telling mutant. */
static GArray *line_responses(const Search *self) {
    GArray *responses = g_array_new(false, true, sizeof(LineResponse));
    g_array_set_size(responses, self->plan->targets->len);
    for (uint32_t i = 0; i < self->plan->mutants->len; i++) {
        const Trial *trial = &self->progress->trials[i];
        const Mutant *mutant = plan_mutant(self->plan, i);
        LineResponse *best = &g_array_index(responses, LineResponse, mutant->target);
        LineResponse own = {plan_target_of(self->plan, i)->element, trial->state == TRIAL_BREAKS,
                            share_mended(self, i), mutant->mutation.weight};
        if (trial->state >= TRIAL_BREAKS && line_response_gain(&own) > line_response_gain(best)) {
            *best = own;
        }
    }
    return responses;
}

static Suggestions *conclude(const Search *self) {
    const MutantPlan *plan = self->plan;
    Suggestions *found = g_new(Suggestions, 1);
    *found = (Suggestions){g_array_new(false, false, sizeof(Patch)),
                           plan->spectrum->failed_count,
                           plan->spectrum->test_count - plan->spectrum->failed_count,
                           plan->mutants->len,
                           self->progress->tried,
                           .is_cut_short = has_untried(self),
                           .seconds = elapsed(self),
                           .responses = line_responses(self)};
    g_array_set_clear_func(found->patches, clear_patch);
    g_autofree bool *is_tried = g_new0(bool, plan->targets->len);
    for (uint32_t i = 0; i < plan->mutants->len; i++) {
        bool *target = &is_tried[plan_mutant(plan, i)->target];
        found->lines += !*target && self->progress->trials[i].state >= TRIAL_FAILS;
        *target |= self->progress->trials[i].state >= TRIAL_FAILS;
    }
    g_autoptr(GArray) leads = best_leads(self);
    for (guint i = 0; i < leads->len; i++) {
        uint32_t lead = g_array_index(leads, uint32_t, i);
        const Mutation *mutation = &plan_mutant(plan, lead)->mutation;
        const Target *target = plan_target_of(plan, lead);
        const Trial *trial = &self->progress->trials[lead];
        Patch patch = {target->path,     mutation->line,
                       mutation->kind,   mutation_diff(mutation, target->tree, target->path),
                       trial->mended,    trial->kept,
                       trial->ran_suite, trial->ran_suite && trial->all_pass,
                       trial->unjudged};
        g_array_append_val(found->patches, patch);
    }
    return found;
}

Suggestions *mutants_search(const Session *session, const Diagnosis *diagnosis, double budget,
                            GError **error) {
    int64_t started = g_get_monotonic_time();
    g_autoptr(MutantPlan) plan = mutant_plan_new(diagnosis);
    Search self = {session, plan, progress_new(plan), started,
                   MIN((unsigned)session->job.options->jobs, MOST_WORKERS)};
    /* Some of the budget is kept for running the whole suite, which needs a start and perhaps a build. */
    double reserve = 3 + 2 * plan->all_seconds;
    double most_seconds = budget > 0 ? budget : DEFAULT_BUDGET_SECONDS + 2 * reserve;
    double search_seconds = budget > 0 ? MAX(budget - reserve, budget / 2) : DEFAULT_BUDGET_SECONDS;
    bool ok = try_mutants(&self, budget > 0 ? search_seconds : QUICK_SECONDS, search_seconds, error) &&
              check_suites(&self, budget > 0 ? budget : QUICK_SECONDS + 2, most_seconds, error);
    retire_all(&self);
    feedback_progress(session->job.feedback, "", 0, 0);
    Suggestions *found = ok ? conclude(&self) : NULL;
    progress_free(self.progress);
    return found;
}

json_t *suggestions_json(const Suggestions *self, size_t count) {
    json_t *patches = json_array();
    for (size_t i = 0; i < count; i++) {
        const Patch *patch = &g_array_index(self->patches, Patch, i);
        if (g_utf8_validate_len(patch->diff->str, patch->diff->len, NULL)) {
            json_array_append_new(patches, json_pack("{s:o, s:i, s:s, s:s, s:b, s:b, s:i, s:i, s:i}", "file",
                                                     json_text(patch->file), "line", patch->line, "kind",
                                                     mutation_kind_name(patch->kind), "diff",
                                                     patch->diff->str, "all_pass", patch->all_pass,
                                                     "ran_suite", patch->ran_suite, "mended", patch->mended,
                                                     "kept", patch->kept, "unjudged", patch->unjudged));
        }
    }
    return patches;
}

void suggestions_free(Suggestions *self) {
    g_array_unref(self->patches);
    g_clear_pointer(&self->responses, g_array_unref);
    g_free(self);
}
