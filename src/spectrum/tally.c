/* Counts, for each element, the passing and the failing tests that run it. */
#include "spectrum/tally.h"

#include <math.h>

void tally_tests(const Spectrum *spectrum, const uint32_t *tests, size_t test_count, uint32_t *counts) {
    g_autofree const IndexSet **rows = g_new(const IndexSet *, test_count);
    for (size_t i = 0; i < test_count; i++) {
        rows[i] = spectrum->tests[tests[i]].elements;
    }
    index_sets_tally(rows, test_count, counts, spectrum->element_count);
}

static uint32_t *tally_outcome(const Spectrum *spectrum, Outcome outcome) {
    g_autoptr(GArray) tests = spectrum_tests_with(spectrum, outcome);
    uint32_t *counts = g_new0(uint32_t, spectrum->element_count);
    tally_tests(spectrum, (const uint32_t *)tests->data, tests->len, counts);
    return counts;
}

Tally *tally_elements(const Spectrum *spectrum) {
    g_autofree uint32_t *failed = tally_outcome(spectrum, OUTCOME_FAIL);
    g_autofree uint32_t *passed = tally_outcome(spectrum, OUTCOME_PASS);
    Tally *tallies = g_new(Tally, spectrum->element_count);
    for (uint32_t i = 0; i < spectrum->element_count; i++) {
        tallies[i] = (Tally){failed[i], passed[i], spectrum->failed_count,
                             spectrum->test_count - spectrum->failed_count};
    }
    return tallies;
}

double tally_ochiai(Tally tally) {
    double failed = tally.failed;
    return failed ? sqrt(failed * failed / (tally.total_failed * (failed + tally.passed))) : 0;
}
