/* Features from counting tests: the formulas, and how much the passing tests that run a line really vouch for
 * it. */
#include <math.h>

#include "rank/features/features.h"
#include "rank/formulas.h"
#include "spectrum/neighbours.h"

enum { FAILURES_COMPARED = 48, NEIGHBOURS = 4, PASSES_WEIGHED = 4096 };

static void add_formulas(RankerFeatures *self) {
    const Tally *tallies = self->analysis->evidence->tallies;
    float *ochiai = feature_add(self, "ochiai", 0);
    float *tarantula = feature_add(self, "tarantula", 0);
    float *failed_share = feature_add(self, "failed_share", 0);
    float *passed_share = feature_add(self, "passed_share", 0);
    float *failure_rate = feature_add(self, "failure_rate", 0);
    float best = 0;
    for (uint32_t row = 0; row < self->count; row++) {
        Tally t = tallies[self->elements[row]];
        ochiai[row] = (float)tally_ochiai(t);
        tarantula[row] = (float)formula_tarantula(t);
        failed_share[row] = (float)t.failed / (float)t.total_failed;
        passed_share[row] = (float)t.passed / (float)MAX(t.total_passed, 1);
        failure_rate[row] = (float)t.failed / (float)(t.failed + t.passed);
        best = fmaxf(best, ochiai[row]);
    }
    for (uint32_t row = 0; row < self->count; row++) {
        ochiai[row] /= best;
    }
    feature_add_rank(self, "ochiai", ochiai);
    feature_add_rank(self, "tarantula", tarantula);
    feature_add_context(self, "ochiai", ochiai);
    feature_add(self, "failures", logf((float)self->analysis->evidence->spectrum->failed_count));
}

/* A test that runs little says much about each line that it runs, whichever way it ends. */
static void add_focus(RankerFeatures *self) {
    const Spectrum *spectrum = self->analysis->evidence->spectrum;
    g_autofree uint32_t *members = g_new(uint32_t, spectrum->element_count);
    g_autofree double *blame = g_new0(double, spectrum->element_count);
    g_autofree double *credit = g_new0(double, spectrum->element_count);
    for (Outcome outcome = OUTCOME_PASS; outcome <= OUTCOME_FAIL; outcome++) {
        g_autoptr(GArray) tests = spectrum_tests_with(spectrum, outcome);
        guint stride = tests->len / PASSES_WEIGHED + 1;
        double *sums = outcome == OUTCOME_FAIL ? blame : credit;
        for (guint i = 0; i < tests->len; i += stride) {
            size_t count =
                index_set_list(spectrum->tests[g_array_index(tests, uint32_t, i)].elements, members);
            for (size_t m = 0; m < count; m++) {
                sums[members[m]] += stride / (double)count;
            }
        }
    }
    float *focus = feature_add(self, "focus", 0);
    for (uint32_t row = 0; row < self->count; row++) {
        uint32_t element = self->elements[row];
        focus[row] = blame[element] ? (float)(blame[element] / sqrt(blame[element] + credit[element])) : 0;
    }
    feature_add_rank(self, "focus", focus);
}

/* How often the passing tests most like a failing one do without the line. */
static void add_neighbours(RankerFeatures *self) {
    const Spectrum *spectrum = self->analysis->evidence->spectrum;
    const Columns *columns = self->analysis->columns;
    size_t compared = MIN(columns->failing_count, FAILURES_COMPARED);
    g_autofree uint32_t *nearest =
        neighbours_find(spectrum, columns->failing, compared, columns->passing, NEIGHBOURS);
    g_autofree uint32_t *members = g_new(uint32_t, spectrum->element_count);
    g_autofree float *pairs = g_new0(float, self->count);
    float *apart = feature_add(self, "apart_from_neighbours", 0);
    for (size_t i = 0; i < compared * NEIGHBOURS; i++) {
        if (nearest[i] == NO_INDEX) {
            continue;
        }
        size_t count = index_set_list(spectrum->tests[columns->failing[i / NEIGHBOURS]].elements, members);
        for (size_t m = 0; m < count; m++) {
            pairs[self->rows[members[m]]]++;
            apart[self->rows[members[m]]] +=
                !index_set_contains(spectrum->tests[nearest[i]].elements, members[m]);
        }
    }
    for (uint32_t row = 0; row < self->count; row++) {
        apart[row] = pairs[row] ? apart[row] / pairs[row] : NAN;
    }
}

void add_tally_features(RankerFeatures *self) {
    add_formulas(self);
    add_focus(self);
    add_neighbours(self);
}
