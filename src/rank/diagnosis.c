#include "rank/diagnosis.h"

#include "rank/bugs/values.h"
#include "rank/cause_bugs.h"

void probable_bug_clear(void *pointer) {
    ProbableBug *bug = pointer;
    g_array_unref(bug->tests);
    g_array_unref(bug->suspects);
    g_free(bug->condition);
    g_free(bug->caveat);
    g_clear_pointer(&bug->cause, cause_free);
    g_free(bug->history);
    g_clear_pointer(&bug->values, g_array_unref);
    g_free(bug->value_condition);
}

static GArray *failures_without_coverage(const Spectrum *spectrum) {
    GArray *tests = g_array_new(false, false, sizeof(uint32_t));
    for (uint32_t i = 0; i < spectrum->test_count; i++) {
        if (spectrum->tests[i].outcome == OUTCOME_FAIL && index_set_count(spectrum->tests[i].elements) == 0) {
            g_array_append_val(tests, i);
        }
    }
    return tests;
}

Diagnosis *diagnosis_new(const Evidence *evidence, const Method *method, Granularity granularity,
                         GError **error) {
    const Spectrum *spectrum = evidence->spectrum;
    if (spectrum->failed_count == 0) {
        fail_at(error, spectrum->origin, 0, "none of the %u tests fails, so there is no fault to locate",
                spectrum->test_count);
        return NULL;
    }
    g_autoptr(Diagnosis) self = g_new(Diagnosis, 1);
    *self = (Diagnosis){*evidence, method->name, .bugs = g_array_new(false, false, sizeof(ProbableBug)),
                        .unexplained = failures_without_coverage(spectrum)};
    g_array_set_clear_func(self->bugs, probable_bug_clear);
    if (spectrum->failed_count == spectrum->test_count) {
        feedback_warn(evidence->feedback, "no test passes, so nothing can be ruled out; the ranking is weak");
    }
    self->scores = method_score(method, evidence, self->bugs, error);
    if (!self->scores) {
        return NULL;
    }
    if (method->diagnose) {
        causes_lead(self);
    }
    for (guint i = 0; i < self->bugs->len; i++) {
        bug_add_values(&g_array_index(self->bugs, ProbableBug, i), evidence);
    }
    self->ranking = ranking_new(spectrum, evidence->tallies, self->scores, granularity, error);
    return self->ranking ? g_steal_pointer(&self) : NULL;
}

void diagnosis_free(Diagnosis *self) {
    g_clear_pointer(&self->ranking, ranking_free);
    g_array_unref(self->bugs);
    g_array_unref(self->unexplained);
    g_free(self->scores);
    g_free(self);
}
