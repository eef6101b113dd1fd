/* Remembers the last run in which no test failed, as the state that a later red run is compared with. */
#pragma once

#include "base/json.h"
#include "collect/session.h"
#include "git/snapshot.h"
#include "spectrum/spectrum.h"

typedef struct {
    const char *commit; /* HEAD at that time; NULL outside git */
    char *date;         /* "2025-03-01 14:05" */
    json_t *packages;   /* an object from the name of each dependency to its version */
    json_t *locks;      /* as green_lock_files */

    /* Private. */
    char *folder;
    const char *root;
    json_t *record;
    char *passed_names;
    GHashTable *passed;
} GreenRun;

/* Replaces the record with that of the session's run, `spectrum`. */
bool green_remember(const Session *session, const Spectrum *spectrum, GError **error);

/* NULL where there was no green run. */
GreenRun *green_recall(const Session *session);
void green_free(GreenRun *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(GreenRun, green_free)

bool green_passed(const GreenRun *self, const char *test);

/* The files as they were, uncommitted work included. NULL if that state can no longer be rebuilt. */
Snapshot *green_snapshot(const GreenRun *self);

/* Tells whether the file pins the versions of dependencies. */
bool is_lock_file(const char *path);

/* An object from the name of each lock file in the root to its hash. */
json_t *green_lock_files(const char *root);

/* An object from the name of each of the session's dependencies to its version. */
json_t *green_packages(const Session *session);
