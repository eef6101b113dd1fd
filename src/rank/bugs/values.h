/* Chooses the conditions on values that belong to each probable bug. */
#pragma once

#include "rank/evidence.h"
#include "rank/probable_bug.h"

/* Fills in the bug's `values`, and words the best of them as its `value_condition`. */
void bug_add_values(ProbableBug *bug, const Evidence *evidence);
