/* Testability for code scanning and editors: the classes below the mean level, or with --top the hardest. */
#include "report/annotations.h"
#include "report/testability.h"
#include "testability/levels.h"

enum { FIRST_FAIR_LEVEL = 2 };

static const AnnotationKind hard_to_test = {
    "hard-to-test", "Class that is hard to test",
    "Generated tests are predicted to reach few of this class's branches. The related locations say why."};

void report_testability_places(const Output *out, const Assessment *assessment) {
    g_autoptr(Annotations) annotations = annotations_begin(out, &hard_to_test);
    for (size_t i = 0; i < output_limit(out, assessment->ratings->len, 0); i++) {
        const Rating *rating = &g_array_index(assessment->ratings, Rating, i);
        const Forecast *forecast = &rating->forecast;
        if (!out->top && forecast->level >= FIRST_FAIR_LEVEL) {
            continue;
        }
        annotations_add(annotations, (Spot){rating->class->file->path, rating->class->line},
                        forecast->level ? SEVERITY_NOTE : SEVERITY_WARNING, 100 * (1 - forecast->value),
                        "%s has %s testability: generated tests would reach about %.0f%% of its branches",
                        rating->class->qualified, level_name(forecast->level), 100 * forecast->value);
        for (const FeatureReason *reason = rating->reasons; reason < rating->reasons + rating->reason_count;
             reason++) {
            annotations_relate(annotations, (Spot){reason->path, reason->line}, "%s %s", rating->class->name,
                               reason->sentence);
        }
    }
}
