#include "rank/stepwise.h"

#include <math.h>

void stepwise_adopt(Spectrum *first, const Spectrum *later) {
    for (uint32_t i = 0; i < later->element_count; i++) {
        spectrum_add_element(first, later->elements[i]);
    }
}

/* Scores what `later` newly covers below all that is covered, and what is still not covered below that. */
static void append(const Spectrum *first, double *scores, bool *covered, const Spectrum *later,
                   const Tally *later_tallies, const double *later_scores) {
    double ceiling = 0;
    for (uint32_t i = 0; i < first->element_count; i++) {
        ceiling = covered[i] ? fmin(ceiling, floor(scores[i])) : ceiling;
    }
    for (uint32_t i = 0; i < first->element_count; i++) {
        scores[i] = covered[i] ? scores[i] : ceiling - later->element_count - 1;
    }
    g_autoptr(Ranking) ranking = ranking_new(later, later_tallies, later_scores, GRANULARITY_LINE, NULL);
    for (uint32_t i = 0; i < ranking->count; i++) {
        const Ranked *item = &ranking->items[i];
        uint32_t element = spectrum_find_element(first, item->name);
        if (!covered[element] && later_tallies[item->element].failed + later_tallies[item->element].passed) {
            scores[element] = ceiling - item->rank;
            covered[element] = true;
        }
    }
}

bool stepwise_extend(Diagnosis *diagnosis, const Method *method, const GArray *later, GError **error) {
    const Evidence *first = &diagnosis->evidence;
    g_autofree bool *covered = g_new(bool, first->spectrum->element_count);
    for (uint32_t i = 0; i < first->spectrum->element_count; i++) {
        covered[i] = first->tallies[i].failed + first->tallies[i].passed > 0;
    }
    for (guint step = 0; step < later->len; step++) {
        Evidence evidence = g_array_index(later, Evidence, step);
        g_autofree double *scores = evidence.spectrum->failed_count
                                        ? method_score(method, &evidence, NULL, error)
                                        : g_new0(double, evidence.spectrum->element_count + 1);
        if (!scores) {
            return false;
        }
        append(first->spectrum, diagnosis->scores, covered, evidence.spectrum, evidence.tallies, scores);
    }
    g_autoptr(Ranking) before = diagnosis->ranking;
    diagnosis->ranking =
        ranking_new(first->spectrum, first->tallies, diagnosis->scores, before->granularity, error);
    g_array_set_size(diagnosis->bugs, 0);
    return diagnosis->ranking != NULL;
}
