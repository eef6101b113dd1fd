/* Finds the passing tests whose coverage is most like a given test's. */
#pragma once

#include "spectrum/spectrum.h"

/* For each listed test, the `k` of the `passing` tests that differ from it in the fewest elements, nearest
 * first and the earlier of equals first, padded with NO_INDEX. Free with g_free. */
uint32_t *neighbours_find(const Spectrum *spectrum, const uint32_t *tests, size_t test_count,
                          const GArray *passing, size_t k);
