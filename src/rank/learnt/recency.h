/* Weighs the suspects by how recently their code was edited. */
#pragma once

#include "rank/features/features.h"

/* Multiplies each suspect's score, of which there is one per element. */
void recency_weigh(const RankerFeatures *features, double *scores);
