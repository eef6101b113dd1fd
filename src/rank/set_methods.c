#include "rank/set_methods.h"

#include <string.h>

#include "base/bits.h"
#include "spectrum/neighbours.h"

void set_union_score(const Evidence *evidence, double *scores) {
    for (uint32_t i = 0; i < evidence->spectrum->element_count; i++) {
        Tally t = evidence->tallies[i];
        scores[i] = t.passed == 0 ? t.failed : 0;
    }
}

void set_intersection_score(const Evidence *evidence, double *scores) {
    for (uint32_t i = 0; i < evidence->spectrum->element_count; i++) {
        Tally t = evidence->tallies[i];
        scores[i] = t.passed == t.total_passed ? t.total_failed - t.failed : 0;
    }
}

void nearest_neighbour_score(const Evidence *evidence, double *scores) {
    const Spectrum *spectrum = evidence->spectrum;
    g_autoptr(GArray) failing = spectrum_tests_with(spectrum, OUTCOME_FAIL);
    g_autoptr(GArray) all_passing = spectrum_tests_with(spectrum, OUTCOME_PASS);
    g_autofree uint32_t *nearest =
        neighbours_find(spectrum, (const uint32_t *)failing->data, failing->len, all_passing, 1);
    g_autofree uint32_t *members = g_new(uint32_t, spectrum->element_count);
    memset(scores, 0, spectrum->element_count * sizeof *scores);
    for (guint i = 0; i < failing->len; i++) {
        const IndexSet *passing = nearest[i] == NO_INDEX ? NULL : spectrum->tests[nearest[i]].elements;
        size_t count = index_set_list(spectrum->tests[g_array_index(failing, uint32_t, i)].elements, members);
        for (size_t m = 0; m < count; m++) {
            scores[members[m]] += !index_set_contains(passing, members[m]);
        }
    }
}
