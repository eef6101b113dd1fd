/* How many passing and failing tests run each element. */
#pragma once

#include "spectrum/spectrum.h"

typedef struct {
    uint32_t failed, passed;
    uint32_t total_failed, total_passed;
} Tally;

/* One per element; free with g_free. */
Tally *tally_elements(const Spectrum *spectrum);

/* Adds to counts[element] the number of the listed tests that run it. */
void tally_tests(const Spectrum *spectrum, const uint32_t *tests, size_t test_count, uint32_t *counts);

/* Ochiai's measure, from 0 to 1, of how well running the element goes together with failing. */
double tally_ochiai(Tally tally);
