/* A snapshot is another state of the project, told by how it differs from the working tree. */
#pragma once

#include "base/error.h"

typedef struct {
    GBytes *contents; /* NULL: the file is absent */
    bool is_executable;
} FileState;

/* The regular file at `path` below `root`; the caller unrefs the contents. */
FileState file_state_read(const char *root, const char *path);
bool file_state_equal(FileState self, FileState other);

/* From a path, in byte order, to its FileState. */
typedef GTree Snapshot;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Snapshot, g_tree_unref)

Snapshot *snapshot_new(void);

/* Copies the path, and takes a reference to the contents. */
void snapshot_set(Snapshot *self, const char *path, FileState state);

/* The same, but leaves the file out if the working tree in `root` has it in that state. */
void snapshot_set_if_changed(Snapshot *self, const char *root, const char *path, FileState state);

/* Declares `node` and loops over the files. */
#define SNAPSHOT_EACH(node, snapshot)                                                                        \
    for (GTreeNode *node = g_tree_node_first(snapshot); node; node = g_tree_node_next(node))

static inline const char *snapshot_path(GTreeNode *node) {
    return g_tree_node_key(node);
}

static inline FileState snapshot_state(GTreeNode *node) {
    return *(FileState *)g_tree_node_value(node);
}

/* The project in `root` as a commit has it, submodules included. Untracked files are absent from it, unless
 * git ignores them, they are hidden, or a tool made them. Symbolic links stay as they are. */
Snapshot *snapshot_of_commit(const char *root, const char *commit, GError **error);
