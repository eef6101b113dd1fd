/* The instrumented files of a Go project, and what each of their marks stands for. */
#pragma once

#include "runners/runner.h"
#include "source/syntax/tree.h"

typedef struct {
    char *path; /* from the root */
    char *key;  /* as in instrument.h */
    bool is_test;
    char *stand_in;      /* the instrumented copy; NULL if the file could not be read as Go */
    unsigned start, end; /* of its marks among those of all files */

    /* Private. */
    SyntaxTree *tree;
    GArray *marks;
    bool is_declared;
} GoFile;

typedef struct GoCoverage GoCoverage;

/* Instruments the files, which are paths below `folder`, into the folder `into`. */
GoCoverage *go_coverage_new(const RunJob *job, const char *folder, const GPtrArray *paths, const char *into,
                            bool has_race_detector, GError **error);
void go_coverage_free(GoCoverage *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(GoCoverage, go_coverage_free)

/* Of GoFile. */
const GArray *go_coverage_files(const GoCoverage *self);

/* Adds to a test what a mark stands for. The first mark of a file declares all its lines to the catalog. */
void go_coverage_credit(GoCoverage *self, unsigned mark, TestRecord *record);
