/* Puts what the search for a change found into words, as a Cause. */
#pragma once

#include "experiment/changes/narrow.h"
#include "experiment/changes/timeline.h"

/* The remedy that `narrowing` found among the hunks since the timeline's state `good`. If it undoes only the
 * test's own edit, the result is of the kind CAUSE_NONE. */
Cause *describe_remedy(const Narrowing *narrowing, const Remedy *remedy, const Timeline *timeline,
                       unsigned good);

/* The likeliest hunk, where the time ran out before any remedy was found. `passes` tells whether the test was
 * seen to pass in the state `good`. */
Cause *describe_guess(const Narrowing *narrowing, const Timeline *timeline, unsigned good, bool passes);

/* Why a test that passed in no state is no regression; NULL where there is nothing to tell. */
char *describe_old_failure(Timeline *timeline, const Bisection *found);
