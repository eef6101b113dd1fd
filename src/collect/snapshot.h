/* A snapshot is the state of everything on which a run's verdicts may depend: the project's files, its
 * installed dependencies and the environment. It is taken as a run ends, and --affected compares the present
 * with it. It is kept with the builds, not with the run, since it holds the text of the source files. */
#pragma once

#include "runners/runner.h"

typedef struct Snapshot Snapshot;

/* NULL where there is none, or it is not that of `run`. */
Snapshot *snapshot_load(const RunJob *job, const StoredRun *run);
void snapshot_free(Snapshot *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Snapshot, snapshot_free)

/* Takes the snapshot of a finished run. If that fails, the next --affected runs all tests. */
void snapshot_save(const RunJob *job, const StoredRun *run);

/* The paths of the files that have since been changed, added or removed, sorted. */
GPtrArray *snapshot_changed_files(const Snapshot *self);

/* The text that a source or test file had, or NULL. `existed` tells whether there was such a file. */
GBytes *snapshot_text(const Snapshot *self, const char *path, bool *existed);

/* The name of a dependency that has changed, or NULL. */
const char *snapshot_changed_dependency(const Snapshot *self);

/* The names of the environment variables that have been changed, set or unset. */
GPtrArray *snapshot_changed_variables(const Snapshot *self);
