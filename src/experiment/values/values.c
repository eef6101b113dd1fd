/* Says under which values the suspect code fails.
 *
 * The failing tests and the nearest passing ones run once more, with the suspect functions watched (plan.c).
 * The values that they had are divided into categories (traits.c), and those that go with failure are found
 * (findings.c, rules.c). With the order of execution (order.c) and the flow of data (flow.c), they give each
 * line measures for the ranker, and each probable bug a condition. */
#include "experiment/values/values.h"

#include "experiment/values/native_watches.h"
#include "experiment/values/study.h"

/* A watched test may take this many times its usual time, and this many seconds, before it counts as hung. */
#define MOST_SLOWDOWN 50
#define LEAST_TIMEOUT 5.0

static GHashTable *watch_tests(const Experiment *experiment, const Plan *plan, bool is_cautious,
                               GError **error) {
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    g_autoptr(GArray) files = native_watches_write(plan, is_cautious);
    Variant variant = {(VariantFile *)files->data, files->len, (Watch *)plan->watches->data,
                       plan->watches->len, .timeout = LEAST_TIMEOUT};
    for (unsigned bit = 0; bit < MASK_BITS; bit++) {
        if (plan->tests[bit] != NO_INDEX) {
            const Test *test = &experiment->spectrum->tests[plan->tests[bit]];
            g_ptr_array_add(names, (char *)test->name);
            variant.timeout = MAX(variant.timeout, MOST_SLOWDOWN * test->seconds);
        }
    }
    GHashTable *records = experiment_try(experiment, names, variant, error);
    /* Macros can make a name mean anything, so rewritten C may fail to build. */
    if (!records && files->len && !is_cautious && !experiment_must_stop(experiment)) {
        g_clear_error(error);
        return watch_tests(experiment, plan, true, error);
    }
    return records;
}

char *values_experiment(const Experiment *experiment, GError **error) {
    g_autoptr(Plan) plan = plan_new(experiment->diagnosis);
    if (!plan) {
        return NULL;
    }
    feedback_progress(experiment->session->job.feedback, "Watching values", 0, 1);
    g_autoptr(GError) problem = NULL;
    g_autoptr(GHashTable) records = watch_tests(experiment, plan, false, &problem);
    if (!records) {
        if (!experiment_must_stop(experiment)) {
            fail(error, "the values could not be watched: %.*s", (int)strcspn(problem->message, ";\n"),
                 problem->message);
        }
        return NULL;
    }
    g_autoptr(Study) study = study_new(plan, experiment, records);
    if (!study) {
        return NULL;
    }
    study_find_traits(study);
    study_measure_order(study);
    study_measure_flow(study);
    study_find_rules(study);
    return study_write_note(study);
}
