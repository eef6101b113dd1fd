/* The project's files and lines that a run has met, each under one name. Not for several threads at once. */
#pragma once

#include "runners/runner.h"
#include "store/run_writer.h"

typedef struct {
    uint32_t id;
    uint32_t number;
} CatalogLine;

typedef struct {
    char *path;  /* relative to the root */
    uint32_t id; /* NO_FILE until the run holds it */
    FileRole role;
    GArray *lines; /* CatalogLine */
    bool ran, ran_in_failure;
} CatalogFile;

/* The fields are open for reading. */
typedef struct {
    GPtrArray *files;      /* CatalogFile */
    GPtrArray *line_files; /* the file of each line id */

    /* Private. */
    const RunOptions *options;
    GHashTable *by_path;
    GHashTable *by_spelling; /* to NULL for what is outside the project */
} Catalog;

Catalog *catalog_new(const RunOptions *options);
void catalog_free(Catalog *self);

/* Takes in the files and lines of an unfinished run, with their ids. */
bool catalog_resume(Catalog *self, const StoredRun *run, GError **error);

/* The file at `path`, absolute or relative to the root; NULL unless it exists and is the project's. */
CatalogFile *catalog_find(Catalog *self, const char *path);

/* The same, and adds the file to the run with its hash. */
CatalogFile *catalog_add_file(Catalog *self, RunWriter *writer, const char *path);

/* As recorder_line. */
uint32_t catalog_add_line(Catalog *self, RunWriter *writer, const char *path, uint32_t number,
                          const char *function);

/* Notes that a test ran these lines, and tells whether any of them is source. */
bool catalog_note_hits(Catalog *self, const GArray *hits, bool failed);
