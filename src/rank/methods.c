#include "rank/methods.h"

#include <math.h>

#include "rank/learnt/ranker.h"
#include "rank/rubar.h"
#include "rank/set_methods.h"

static void score_by_formula(double (*formula)(Tally), const Evidence *evidence, double *scores) {
    for (uint32_t i = 0; i < evidence->spectrum->element_count; i++) {
        scores[i] = formula(evidence->tallies[i]);
    }
}

static void rubar_score(const Evidence *evidence, double *scores) {
    bool described = table_width(evidence->attributes->table) > 0;
    if (!described || !rubar_weigh(evidence->spectrum, evidence->attributes, evidence->rules, scores)) {
        feedback_warn(evidence->feedback, "%s, so rubar ranks as ochiai does",
                      described ? "no Fail rule is selected (see --min-tests and --min-accuracy)"
                                : "the tests have no attributes (see --attributes and --inputs)");
        score_by_formula(tally_ochiai, evidence, scores);
    }
}

static const Method whole_spectrum_methods[] = {
    {"auto", "the probability of a fault, from all the evidence that the run has", true,
     .diagnose = ranker_diagnose},
    {"rubar", "the votes of the failure rules that C4.5 learns from the tests' attributes", true,
     .score = rubar_score},
    {"union", "run by a failing test and by no passing one", .score = set_union_score},
    {"intersection", "run by every passing test and not by a failing one", .score = set_intersection_score},
    {"nearest", "run by a failing test and not by the passing one most like it",
     .score = nearest_neighbour_score},
};

GArray *methods_list(void) {
    GArray *methods = g_array_new(false, false, sizeof(Method));
    g_array_append_vals(methods, whole_spectrum_methods, G_N_ELEMENTS(whole_spectrum_methods));
    for (const Formula *formula = formulas; formula->name; formula++) {
        Method method = {formula->name, formula->definition, .formula = formula->score};
        g_array_append_val(methods, method);
    }
    return methods;
}

bool method_find(const char *name, Method *method, GError **error) {
    g_autoptr(GArray) methods = methods_list();
    g_autoptr(GString) choices = g_string_new(NULL);
    for (guint i = 0; i < methods->len; i++) {
        *method = g_array_index(methods, Method, i);
        if (g_ascii_strcasecmp(name, method->name) == 0) {
            return true;
        }
        g_string_append_printf(choices, "%s%s", i ? ", " : "", method->name);
    }
    return fail(error, "there is no method '%s'; choose from %s", name, choices->str);
}

/* What no failing test runs cannot have made it fail, so it goes below all that one does. */
static void demote_unreached(const Evidence *evidence, double *scores) {
    double lowest_reached = INFINITY;
    double highest_unreached = -INFINITY;
    for (uint32_t i = 0; i < evidence->spectrum->element_count; i++) {
        if (evidence->tallies[i].failed) {
            lowest_reached = fmin(lowest_reached, scores[i]);
        } else {
            highest_unreached = fmax(highest_unreached, scores[i]);
        }
    }
    for (uint32_t i = 0; highest_unreached >= lowest_reached && i < evidence->spectrum->element_count; i++) {
        if (!evidence->tallies[i].failed) {
            scores[i] = fmin(ceil(lowest_reached) - 1, 0);
        }
    }
}

double *method_score(const Method *method, const Evidence *evidence, GArray *bugs, GError **error) {
    g_autofree double *scores = g_new(double, evidence->spectrum->element_count + 1);
    if (method->diagnose && !method->diagnose(evidence, scores, bugs, error)) {
        return NULL;
    }
    if (!method->diagnose && evidence->spectrum->failed_count == evidence->spectrum->test_count) {
        /* With no passing test, all that is known is how many of the failing ones run an element. */
        score_by_formula(tally_ochiai, evidence, scores);
    } else if (method->score) {
        method->score(evidence, scores);
    } else if (method->formula) {
        score_by_formula(method->formula, evidence, scores);
    }
    /* Set intersection points at what failing tests skipped, by design. */
    if (method->score != set_intersection_score) {
        demote_unreached(evidence, scores);
    }
    return g_steal_pointer(&scores);
}
