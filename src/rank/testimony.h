/* Lines that a failure's own report names as its cause: where a sanitizer saw the memory allocated or freed,
 * and what Hypothesis found that only its failing examples run. A line that alone made the value which a
 * failure quotes counts likewise. */
#pragma once

#include "rank/evidence.h"

/* Gives those lines their share of `scores`, which keep their sum. */
void testimony_weigh(const Evidence *evidence, double *scores);
