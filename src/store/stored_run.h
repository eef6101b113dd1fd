/* A stored run as it is on disk: one SQLite file in a folder of its own. docs/runs.md gives the tables. */
#pragma once

#include <sqlite3.h>

#include "source/roles.h"
#include "spectrum/test_record.h"

#define RUN_FILE "run.sqlite"
#define NO_FILE UINT32_MAX
enum { RUN_APPLICATION_ID = 0x464c5452, RUN_FORMAT_VERSION = 2 };

/* The key of a property that is a note (spectrum_note) starts with this. */
#define NOTE_PREFIX "note:"

G_DEFINE_AUTOPTR_CLEANUP_FUNC(sqlite3_stmt, sqlite3_finalize)

typedef struct {
    const char *path; /* relative to the root */
    FileRole role;
    const char *sha256; /* NULL in an imported run */
    int64_t modified;   /* in nanoseconds; while it is the same, the file is not hashed again */
} StoredFile;

typedef struct {
    uint32_t file; /* or NO_FILE */
    uint32_t line;
    const char *function; /* or NULL */
    const char *name;     /* its spelling where it was imported, or NULL */
    int64_t changed;      /* as Element.changed */
} StoredLine;

typedef struct {
    uint32_t line;
    uint32_t ordinal;
} StoredBranch;

/* An id is an index into one of the arrays, and every id in a run that opens is in range. */
typedef struct {
    char *folder;
    char *path;
    unsigned version;
    GArray *files, *lines, *branches;
    GHashTable *properties;

    /* Private. */
    sqlite3 *database;
    GStringChunk *strings;
} StoredRun;

/* Tells whether `path` is a run's folder or its file. */
bool stored_run_exists(const char *path);

/* Reads all but the tests. `path` is the folder or the file. */
StoredRun *stored_run_open(const char *path, GError **error);
void stored_run_close(StoredRun *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(StoredRun, stored_run_close)

/* The value of a property, or "" where it is absent. */
const char *stored_run_property(const StoredRun *self, const char *key);

/* Shows `visit` each test in the order stored, in a record that it may change but not keep. */
typedef bool (*TestVisitor)(TestRecord *record, void *data, GError **error);
bool stored_run_visit(StoredRun *self, TestVisitor visit, void *data, GError **error);

/* Hashes the file at `path` into `file`, whose other fields stay. Returns the hash, for the caller to free,
 * or NULL if there is no such regular file. */
char *stored_file_stamp(StoredFile *file, const char *path);

/* Tells whether the file under `root` is gone or differs from when it was stamped. */
bool stored_file_has_changed(const StoredFile *self, const char *root);
