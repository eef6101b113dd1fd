/* A copy of a Node project, in which variants run. It shares the installed packages with the project, but the
 * packages of a workspace lead into the copy.
 *
 * It lies in the system's temporary folder: in the store, the user's Jest would find its tests too. */
#pragma once

#include "runners/variant.h"

typedef struct {
    char *home;
    char *path; /* stands for the root */
    const char *root;
} NodeCopy;

NodeCopy *node_copy_new(const char *root, GError **error);

/* Removes the copy. */
void node_copy_free(NodeCopy *self);

/* Brings it up to date, with the variant's files in place of the project's. */
bool node_copy_update(const NodeCopy *self, const Variant *variant, GError **error);
