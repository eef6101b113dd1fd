/* Packs, for the page, which tests run each element. */
#pragma once

#include "report/json.h"
#include "spectrum/spectrum.h"

/* "column" gives each element one of the distinct sets of tests, or -1 past a budget, which goes to the
 * elements in `order`. A set is the lengths of its alternating stretches of absent and present tests, as
 * LEB128, with the last one left off. "ends" says where each set stops in "bytes", which is deflated base64.
 */
json_t *page_matrix(const Spectrum *spectrum, const uint32_t *order);
