/* Reads commits, the files that they change, and those files' contents. Paths are from the folder that is
 * asked about, and what lies outside it is left out. */
#pragma once

#include "base/error.h"

enum { GIT_MODE_FILE = 0100644, GIT_MODE_PROGRAM = 0100755, GIT_MODE_SUBMODULE = 0160000 };

/* A file that differs between two states. A mode of 0 means that it is absent. */
typedef struct {
    const char *path;
    const char *old_path; /* the same, unless it was renamed */
    const char *old_blob; /* the hash of its earlier contents */
    unsigned old_mode, new_mode;
} GitChange;

typedef struct {
    const char *hash;
    int64_t time;
    unsigned first_change, change_count; /* among the log's, against its first parent */
} GitCommit;

typedef struct {
    GArray *commits; /* GitCommit, the newest first */
    GArray *changes; /* GitChange */

    /* Private. */
    GString *text;
} GitLog;

/* Tells whether the folder's files are under version control, with at least one commit. */
bool git_tracks(const char *folder);

/* Up to `limit` commits that change the folder, from HEAD along first parents, without those that
 * `excluded`, which may be NULL, already has. NULL if git fails. */
GitLog *git_log(const char *folder, const char *excluded, unsigned limit);

/* The tracked files that may differ between a commit and the working tree, as a log without commits. */
GitLog *git_changes_since(const char *folder, const char *commit, GError **error);

/* Takes over what git printed with `--raw -z`. */
GitLog *git_log_parse(GString *text);

void git_log_free(GitLog *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(GitLog, git_log_free)

/* The contents of each of `names`, which are hashes or "COMMIT:./path", as GBytes; NULL for a missing one. */
GPtrArray *git_blobs(const char *folder, const GPtrArray *names);

/* Appends to `blobs` each object in what `git cat-file --batch` printed. */
void git_blobs_parse(GBytes *text, GPtrArray *blobs);
