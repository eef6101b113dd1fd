/* Finds the files whose tests an edit can reach.
 *
 * A test depends on the files that it ran. But it may also use what a routine (source/syntax/routines.h)
 * worked out as its module was loaded, or in an earlier test. So the edited routines are followed by name to
 * all that may call them and all that they may call. If one of those runs at loading, every test is in doubt.
 * If one keeps state, so are the tests of each file that names that state. */
#pragma once

#include "collect/snapshot.h"

/* `changed` lists the paths that differ from the snapshot of `run`. Returns a set of paths: a test must run
 * again if it ran one of them or is defined in one. Fails, with the reason, where all tests must. */
GHashTable *impact_find(const RunOptions *options, const StoredRun *run, const Snapshot *snapshot,
                        const GPtrArray *changed, GError **error);
