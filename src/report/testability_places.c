/* Testability for code scanning and editors: each finding at its line, and each class whose predicted level
 * is below the mean. A comparison with a revision gives its findings alone. */
#include "report/annotations.h"
#include "report/testability.h"
#include "testability/levels.h"

enum { FIRST_FAIR_LEVEL = 2 };

static const AnnotationKind hard_to_test = {"hard-to-test", "Code that is hard to test",
                                            "The code depends on something that a test can neither pass in "
                                            "nor mock, or generated tests are predicted to "
                                            "reach few of its branches."};

static void add_reason(Annotations *annotations, const Rating *rating, const Reason *reason) {
    g_autofree char *gain = reason->branches ? g_strdup_printf(" That frees %u branch%s.", reason->branches,
                                                               reason->branches == 1 ? "" : "es")
                                             : g_strdup("");
    annotations_add(annotations, (Spot){rating->class->file->path, reason->line},
                    reason->branches ? SEVERITY_WARNING : SEVERITY_NOTE,
                    100.0 * reason->branches / MAX(rating->branches, 1), "%s %s. %s%s", rating->class->name,
                    reason->text, reason->remedy, gain);
}

void report_testability_places(const Output *out, const Assessment *assessment) {
    g_autoptr(Annotations) annotations = annotations_begin(out, &hard_to_test);
    for (size_t i = 0; i < output_limit(out, assessment->ratings->len, 0); i++) {
        const Rating *rating = &g_array_index(assessment->ratings, Rating, i);
        const Forecast *forecast = &rating->forecast;
        if (rating->is_predicted && !assessment->since && (out->top || forecast->level < FIRST_FAIR_LEVEL)) {
            annotations_add(annotations, (Spot){rating->class->file->path, rating->class->line},
                            forecast->level ? SEVERITY_NOTE : SEVERITY_WARNING, 100 * (1 - forecast->value),
                            "%s has %s testability: generated tests would reach about %.0f%% of its branches",
                            rating->class->qualified, level_name(forecast->level), 100 * forecast->value);
        }
        for (unsigned k = 0; k < rating->reason_count; k++) {
            add_reason(annotations, rating, &rating->reasons[k]);
        }
    }
}
