/* The paper's stepwise process. A fault can hide the code behind it, so after a fix the ranking of what has
 * become reachable is appended. Elements are matched by name. */
#pragma once

#include "rank/diagnosis.h"

/* Adds to `first`, as run by no test, the elements that only `later` has. */
void stepwise_adopt(Spectrum *first, const Spectrum *later);

/* Ranks what the first run covers as before, then what each of the `later` runs, an Evidence each, newly
 * covers, in that run's own order. The first run must have adopted their elements. */
bool stepwise_extend(Diagnosis *diagnosis, const Method *method, const GArray *later, GError **error);
