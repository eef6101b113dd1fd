/* Gathers what a red run says of the fix: the texts, numbers and exceptions in the failing tests and their
 * messages, and the conditions that the watched values found. */
#pragma once

#include "mutate/mutation.h"
#include "rank/evidence.h"

/* For the line of `element`. `tests` are indices of failing tests that run it. */
MutationHints hints_gather(const Evidence *evidence, uint32_t element, const GArray *tests);
void hints_clear(MutationHints *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(MutationHints, hints_clear)
