/* Features from the inferred faults: how well a line, or a way out of it, could stand in for one of them. */
#include <math.h>

#include "learn/order.h"
#include "rank/features/features.h"
#include "rank/learnt/views.h"
#include "rank/rubar.h"

/* Adds each view, and the logarithm of their mixture: a probability that needs no training, which the trees
 * then correct. The views are mixed and not multiplied, so that none can veto a line. */
static void add_views(RankerFeatures *self) {
    static const float blind_share = 0.02F;
    static const float trust = 0.7F;
    const Analysis *analysis = self->analysis;
    float *belief = feature_add(self, FEATURE_BELIEF, 0);
    double total = 1e-9;
    for (View view = 0; view < VIEW_COUNT; view++) {
        g_autofree float *by_element = g_new0(float, analysis->causes->element_count);
        for (uint32_t k = 0; k < (view < VIEWS_PER_FAULT ? analysis->inference->count : 1); k++) {
            view_add(view, analysis->causes, &analysis->inference->faults[k], 1, by_element);
        }
        float *column = feature_add(self, view_name(view), 0);
        for (uint32_t row = 0; row < self->count; row++) {
            column[row] = by_element[self->elements[row]];
            belief[row] += view_weight(view) * column[row];
            total += view_weight(view) * column[row];
        }
        feature_add_rank(self, view_name(view), column);
    }
    float *prior = feature_add(self, FEATURE_PRIOR, 0);
    for (uint32_t row = 0; row < self->count; row++) {
        belief[row] = belief[row] / (float)total + blind_share / (float)self->count;
        prior[row] = trust * logf(belief[row]);
    }
    feature_add_rank(self, FEATURE_BELIEF, belief);
    feature_add_context(self, FEATURE_BELIEF, belief);
}

/* Adds NAME for the line's own cause, and NAME_exit for the best of its ways out. */
static void add_by_cause(RankerFeatures *self, const char *name, const float *values) {
    const Causes *causes = self->analysis->causes;
    float *own = feature_add(self, name, 0);
    float *exits = feature_add_derived(self, name, "_exit");
    for (uint32_t row = 0; row < self->count; row++) {
        uint32_t cause = causes->own[self->elements[row]];
        own[row] = cause == NO_INDEX ? 0 : values[cause];
    }
    for (guint i = 0; i < causes->exits->len; i++) {
        const Exit *exit = &g_array_index(causes->exits, Exit, i);
        uint32_t row = self->rows[exit->element];
        if (row != NO_INDEX) {
            exits[row] = fmaxf(exits[row], values[exit->cause]);
        }
    }
}

/* A cause's best showing in any fault's place: its share of the best gain, and one over the lines read. */
static void add_standing(RankerFeatures *self) {
    const Causes *causes = self->analysis->causes;
    const Inference *inference = self->analysis->inference;
    uint32_t count = causes->causes->len;
    g_autofree float *fit = g_new0(float, count);
    g_autofree float *lead = g_new0(float, count);
    g_autofree float *explained = g_new0(float, count);
    g_autofree float *purity = g_new0(float, count);
    for (uint32_t k = 0; k < inference->count; k++) {
        const Fault *fault = &inference->faults[k];
        g_autofree uint32_t *order = order_descending(fault->gains, count);
        float read = 0;
        for (uint32_t i = 0; i < count && fault->gains[order[i]] > 0; i++) {
            uint32_t cause = order[i];
            float lines = (float)causes_at(causes, cause)->lines;
            float share = fault->gains[cause] / fault->gains[order[0]];
            fit[cause] = fmaxf(fit[cause], share);
            lead[cause] = fmaxf(lead[cause], 1 / (1 + read + lines / 2));
            explained[cause] += share * share * (float)(fault->failures / causes->failing_count);
            read += lines;
        }
    }
    for (uint32_t i = 0; i < count; i++) {
        purity[i] = (float)(causes_at(causes, i)->failed /
                            (causes_at(causes, i)->failed + causes_at(causes, i)->passed + 1));
    }
    add_by_cause(self, "fit", fit);
    add_by_cause(self, "lead", lead);
    add_by_cause(self, "explained", explained);
    add_by_cause(self, "purity", purity);
}

static void add_failure_rules(RankerFeatures *self) {
    const Evidence *evidence = self->analysis->evidence;
    g_autofree double *scores = g_new(double, evidence->spectrum->element_count);
    g_autofree float *votes = g_new(float, self->count);
    bool voted = table_width(evidence->attributes->table) > 0 &&
                 rubar_weigh(evidence->spectrum, evidence->attributes, evidence->rules, scores);
    for (uint32_t row = 0; voted && row < self->count; row++) {
        votes[row] = (float)scores[self->elements[row]];
    }
    feature_add_rank(self, "rubar", voted ? votes : NULL);
}

void add_inference_features(RankerFeatures *self) {
    add_views(self);
    add_standing(self);
    add_failure_rules(self);
    feature_add(self, "faults", (float)self->analysis->inference->count);
}
