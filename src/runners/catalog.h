/* The catalog numbers the project's files, lines and branches as a runner meets them, so that a test's record
 * can name them by id. The ids hold for as long as the runner is open, whichever sink takes the records.
 *
 * Paths are absolute or relative to the project's root, and name the user's own files, never a copy. The
 * functions may be called from any thread. The fields may be read while the lock is held or no other thread
 * runs. */
#pragma once

#include "store/stored_run.h"

typedef struct {
    uint32_t id;
    uint32_t number;
} CatalogLine;

typedef struct {
    char *path;  /* relative to the root */
    uint32_t id; /* NO_FILE while it is only known by name */
    FileRole role;
    GArray *lines; /* CatalogLine */
    bool ran, ran_in_failure;
} CatalogFile;

/* Something outside the project on which its tests depend. */
typedef struct {
    const char *name, *version;
    const char *path; /* a file or folder whose time changes when it does; or NULL */
} Dependency;

typedef struct {
    GMutex lock;
    GPtrArray *files;      /* CatalogFile, by id */
    GArray *lines;         /* StoredLine, by id */
    GArray *branches;      /* StoredBranch, by id */
    GArray *dependencies;  /* Dependency */
    GArray *changed_roles; /* uint32_t: ids of the files that have turned out to be test code */

    /* Private. */
    const char *root;
    const char *const *include, *const *exclude;
    GStringChunk *strings;
    GHashTable *by_path, *line_ids, *branch_ids;
    GHashTable *by_spelling; /* to NULL for what is outside the project */
} Catalog;

/* `include` and `exclude` are the user's globs, or NULL. All three must outlive the catalog. */
Catalog *catalog_new(const char *root, const char *const *include, const char *const *exclude);
void catalog_free(Catalog *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Catalog, catalog_free)

/* Takes in the files, lines and branches of a stored run, with their ids. The catalog must be empty. */
bool catalog_resume(Catalog *self, const StoredRun *run, GError **error);

/* NULL unless the file exists and is the project's. */
CatalogFile *catalog_find(Catalog *self, const char *path);

/* Returns the id of an executable line, the same for the same path and line, or HIT_IGNORED if the file is
 * outside the project. `function` may be NULL. Declare each line once, whether or not a test runs it, and
 * keep the ids: a call costs two hash look-ups. Declare test code too: it is left out of the ranking, but
 * tells --affected what to rerun. */
uint32_t catalog_line(Catalog *self, const char *path, uint32_t line, const char *function);

/* Returns the id of one way out of a line. `ordinal` tells that line's outcomes apart, from 0. */
uint32_t catalog_branch(Catalog *self, uint32_t line_id, uint32_t ordinal);

/* Marks a file as test code where its path does not show it. */
void catalog_mark_test_code(Catalog *self, const char *path);

/* Notes a file without executable lines on which any test may depend, such as a header or a build script. */
void catalog_depend_on(Catalog *self, const char *path);

/* Notes an installed package, a library or a tool. The strings are copied. */
void catalog_add_dependency(Catalog *self, Dependency dependency);

/* Notes that a test ran these lines, and tells whether any of them is source. */
bool catalog_note_hits(Catalog *self, const GArray *hits, bool failed);
