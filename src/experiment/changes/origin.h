/* Finds the commit that made a hunk. */
#pragma once

#include "experiment/changes/hunks.h"

/* Tells whether `state`, which lies between the hunk's two ends, already differs from the older end there. */
bool origin_is_before(const Hunk *hunk, Snapshot *state);

/* The hash of the first commit after `good`, and up to HEAD, that has the hunk's place as `state` has it.
 * NULL if there is none, so that the hunk is uncommitted. */
char *origin_commit(const char *root, const Hunk *hunk, const char *good, Snapshot *state);

/* The hash of the commit that made a hunk of the step from `good` to `commit`: that one, unless it is a
 * merge. */
char *origin_in_step(const char *root, const Hunk *hunk, const char *good, const char *commit);

/* "commit 1a2b3c4, 'Its subject' (Its Author, 2025-03-01)" */
char *origin_describe(const char *root, const char *commit);
