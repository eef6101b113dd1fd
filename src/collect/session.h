/* A session is a project whose tests can be run, as often as a command needs. It holds the project's store
 * against other runs, and keeps one runner open from the first call to the last. */
#pragma once

#include "runners/runner.h"
#include "store/store_folder.h"

/* The folders and files of a session. Each shard has a home of its own in the store, so that shards can run
 * side by side in one checkout. */
typedef struct {
    char *home;
    char *draft; /* the run that is being written */
    char *last;  /* the run that finished last */
    char *workspace, *scratches, *log;
} Places;

Places places_of(const RunOptions *options);
void places_clear(Places *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Places, places_clear)

/* The fields are open for reading. */
typedef struct {
    const Runner *runner;
    RunJob job;
    Store *store; /* NULL after session_open_in */
    Places places;

    /* Private. */
    void *state; /* the runner's; NULL until the first call */
    unsigned forgiven;
} Session;

/* Finds the runner, and waits for the store. `options` must outlive the session. */
Session *session_open(const RunOptions *options, Feedback *feedback, GError **error);

/* The same with its builds, scratch and log in the folder `home`, for a worker whose parent holds the store.
 */
Session *session_open_in(const RunOptions *options, const char *home, Feedback *feedback, GError **error);

void session_close(Session *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Session, session_close)

/* As a Runner's `run`. The first call opens the runner, which builds the project. */
bool session_run(Session *self, const TestSelection *tests, const Variant *variant, TestSink *sink,
                 GError **error);

/* Runs tests without storing them. Returns a table from name to TestRecord, which lacks the tests that do not
 * exist under the variant. Returns NULL if the variant does not build, or at its deadline or Ctrl-C. */
GHashTable *session_try(Session *self, const TestSelection *tests, const Variant *variant, GError **error);
