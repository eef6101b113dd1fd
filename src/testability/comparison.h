/* Which classes a change has made harder to test. */
#pragma once

#include "testability/ratings.h"

/* Removes from `ratings` each finding that `earlier` has too, unless it now decides more branches, and then
 * each class that is left without one. Both hold Rating. */
void ratings_keep_harder(GArray *ratings, const GArray *earlier);
