/* Lines that a failure's own report names as its cause: where a sanitizer saw the memory allocated or freed,
 * and what Hypothesis found that only its failing examples run. */
#pragma once

#include "spectrum/spectrum.h"

/* Gives those lines their share of `scores`, which keep their sum. */
void testimony_weigh(const Spectrum *spectrum, double *scores);
