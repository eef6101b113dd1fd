/* Undoes one step of history in today's working tree, even where the code has moved since. */
#pragma once

#include "git/snapshot.h"

/* The working tree without the edits that led from the state `earlier` to `later`. An edit whose lines have
 * since been changed again stays. */
Snapshot *revert_step(const char *root, Snapshot *earlier, Snapshot *later);
