/* Cuts the difference between an earlier state and the working tree into hunks: the parts that can be undone
 * one by one. */
#pragma once

#include "experiment/search.h"
#include "git/diff.h"
#include "git/snapshot.h"

typedef struct {
    char *path;     /* in the working tree; for a deleted file, where it was */
    char *old_path; /* the same, unless it was renamed */
    FileState old_state, new_state;
    Lines *before, *after;
} ChangedFile;

typedef enum {
    HUNK_LINES,
    HUNK_WHOLE, /* a file that is new, deleted or binary */
    HUNK_RENAME,
    HUNK_MODE, /* whether it is executable */
} HunkKind;

typedef struct {
    SearchItem item;
    const ChangedFile *file;
    HunkKind kind;
    Edit edit;             /* empty for a rename or a mode */
    bool is_layout;        /* it changes only comments and layout */
    bool shares_new_names; /* with another hunk, counting names that are gone; set by hunks_group */
} Hunk;

typedef struct {
    GPtrArray *files; /* ChangedFile */
    GPtrArray *hunks; /* Hunk, by file and line */
} Difference;

Difference *difference_new(const char *root, Snapshot *earlier);
void difference_free(Difference *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Difference, difference_free)

/* The working tree with these Hunks undone. They must not overlap. */
Snapshot *hunks_undo(const GPtrArray *hunks);

/* The Hunks as a unified diff from the working tree without them to the working tree. */
char *hunks_print(const GPtrArray *hunks);

/* The line of the working tree, from 1, at which a hunk is. */
uint32_t hunk_line(const Hunk *self);
