/* Puts what the experiments proved before what the ranker estimates. */
#pragma once

#include "rank/diagnosis.h"

/* Gives each cause in the run's notes a probable bug of its own, ahead of the others, and raises its places
 * in the scores. Call it before the ranking is made, and after causes_add_places. */
void causes_lead(Diagnosis *diagnosis);
