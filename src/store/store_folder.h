/* The folder .faultline in a project's root: where runs are kept, which is the last, and who may write. */
#pragma once

#include "base/error.h"
#include "base/feedback.h"

#define STORE_NAME ".faultline"
enum { STORE_KEPT_RUNS = 10 };

typedef struct {
    char *path;

    /* Private. */
    int lock, own_lock;
} Store;

/* Opens the store in `root`, making it if need be. While it is open it cannot be cleaned. */
Store *store_open(const char *root, GError **error);
void store_close(Store *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Store, store_close)

/* Makes `folder`, which is in the store, and waits until no other process holds it. Once per Store. */
bool store_hold(Store *self, const char *folder, Feedback *feedback, GError **error);

/* Moves the finished run in the folder `draft` among the numbered ones, makes it the last, and removes the
 * oldest. Returns its new folder. */
char *store_publish(const Store *self, const char *draft, GError **error);

/* Removes a run's file, and its folder unless the user has put something else there. */
void store_drop_run(const char *run);

/* Copies the finished run in `run` into `folder`, replacing at one stroke a run that is there. */
bool store_copy_run(const char *run, const char *folder, GError **error);

/* Makes the folder, and fails where store_copy_run would, before a run is spent on it. */
bool store_prepare_copy(const char *folder, GError **error);

/* Has `write` put a finished run into an empty folder, and keeps it: in `folder`, or where that is NULL as
 * the last run of the working directory's store. Returns where it is. */
typedef bool (*DraftWriter)(const char *draft, void *data, GError **error);
char *store_write_run(const char *folder, DraftWriter write, void *data, GError **error);

/* Removes the store in `root`, unless it is in use. `existed` tells whether there was one. */
bool store_remove(const char *root, bool *existed, GError **error);

/* The folder of the last finished run of the store in the working directory or the nearest one above it. */
char *store_last_run(GError **error);
