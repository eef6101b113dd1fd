/* Finding files. */
#pragma once

#include "base/error.h"

#include <sys/stat.h>

/* The paths that match a shell pattern, in byte order. A relative pattern starts from `folder`. */
GPtrArray *files_matching(const char *folder, const char *pattern);

typedef enum { WALK_ON, WALK_PAST, WALK_STOP } WalkStep;

/* Visits all that is below `folder`, a folder before its contents, without following symbolic links.
 * WALK_PAST leaves out a folder's contents. Returns false after WALK_STOP. */
typedef WalkStep (*WalkVisitor)(const char *path, const struct stat *file, void *data);
bool walk_tree(const char *folder, WalkVisitor visit, void *data);

/* Appends the paths of the regular files below `folder`, and of links to such, but for what is hidden. */
void list_visible_files(const char *folder, GPtrArray *paths);
