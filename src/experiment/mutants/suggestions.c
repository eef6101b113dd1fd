/* Turns the trials into patches for the user, and into responses of lines for the ranking. */
#include "experiment/mutants/suggestions.h"

enum { MOST_PATCHES = 5, MOST_PER_LINE = 2 };

typedef struct {
    const MutantPlan *plan;
    const Progress *progress;
} Results;

/* The share of the failing tests that a mutant mends, estimated where only some of them were run. */
static double share_mended(const Results *self, uint32_t mutant) {
    const Trial *trial = &self->progress->trials[mutant];
    bool may_mend_all = !trial->ran_suite && trial->mends_all_tried &&
                        plan_target_of(self->plan, mutant)->is_run_by_all_failing;
    return may_mend_all ? 1 : (double)trial->mended / self->plan->spectrum->failed_count;
}

/* The plan's order decides between equals. */
static int compare_leads(const void *left, const void *right, void *data) {
    const Results *self = data;
    uint32_t a = *(const uint32_t *)left, b = *(const uint32_t *)right;
    double first = self->progress->trials[a].all_pass + share_mended(self, a);
    double second = self->progress->trials[b].all_pass + share_mended(self, b);
    return first != second ? (first < second) - (first > second) : (int)a - (int)b;
}

GArray *best_leads(const MutantPlan *plan, const Progress *progress) {
    const Results *self = &(Results){plan, progress};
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

static void clear_patch(void *patch) {
    g_string_free(((Patch *)patch)->diff, true);
}

/* One LineResponse for each line at which a mutant mended a test: that of the most telling mutant. */
static GArray *line_responses(const Results *self) {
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

Suggestions *suggestions_new(const MutantPlan *plan, const Progress *progress) {
    const Results *self = &(Results){plan, progress};
    Suggestions *found = g_new(Suggestions, 1);
    *found = (Suggestions){g_array_new(false, false, sizeof(Patch)),
                           plan->spectrum->failed_count,
                           plan->spectrum->test_count - plan->spectrum->failed_count,
                           plan->mutants->len,
                           self->progress->tried,
                           .is_cut_short = progress_has_untried(progress, plan),

                           .responses = line_responses(self)};
    g_array_set_clear_func(found->patches, clear_patch);
    g_autofree bool *is_tried = g_new0(bool, plan->targets->len);
    for (uint32_t i = 0; i < plan->mutants->len; i++) {
        bool *target = &is_tried[plan_mutant(plan, i)->target];
        found->lines += !*target && self->progress->trials[i].state >= TRIAL_FAILS;
        *target |= self->progress->trials[i].state >= TRIAL_FAILS;
    }
    g_autoptr(GArray) leads = best_leads(plan, progress);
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
