/* Says how far a probable bug's marked lines can be trusted, and what would help if they cannot. */
#pragma once

#include "rank/evidence.h"
#include "rank/probable_bug.h"

/* Sets `confidence`, `marks_none` and `caveat`. So many lines hold half of the bug's probability. `is_alone`
 * tells that it is the only probable bug. */
void bug_judge(ProbableBug *bug, const Evidence *evidence, uint32_t lines_for_half, bool is_alone);
