/* The instrumented files of a Go project. */
#pragma once

#include <jansson.h>

#include "runners/runner.h"
#include "source/syntax/tree.h"

typedef struct {
    char *path; /* from the root */
    char *key;  /* as in instrument.h */
    bool is_test;
    char *stand_in; /* the instrumented copy; NULL if the file could not be read as Go */
    char *package;  /* its name, if the file is part of it on every system; or NULL */
    unsigned mark_count;
    unsigned start, end; /* of its marks among those of all files */

    /* Certain to be there only after go_files_parse. */
    SyntaxTree *tree;
    GArray *marks; /* GoMark */
} GoFile;

/* Instruments the files, which are sorted paths below `folder`, and adds their stand-ins to `overlay`.
 * Returns GoFiles. */
GArray *go_files_instrument(const RunJob *job, const char *folder, const GPtrArray *paths,
                            bool has_race_detector, json_t *overlay, GError **error);

/* Parses the files whose stand-ins were up to date. One that has been edited since is left without a tree. */
void go_files_parse(GArray *files, const char *folder);

/* In the workspace, the stand-ins lie below this folder, each at the path of its file. */
#define GO_STAND_INS "go/files"
