/* Puts what the experiments proved before what the ranker estimates. */
#pragma once

#include "rank/diagnosis.h"

/* Gives each cause in the run's notes a probable bug of its own, ahead of the others, and raises its places
 * in the scores. Call it before the ranking is made, and after causes_add_places. */
void causes_lead(Diagnosis *diagnosis);

/* Tells whether each bug is proved to be a polluting test or a change of one line, so that no ranking is
 * needed. */
bool causes_settle(const Diagnosis *diagnosis);
