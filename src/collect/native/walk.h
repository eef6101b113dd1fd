/* Finding files. */
#pragma once

#include "base/error.h"

#include <sys/stat.h>

/* The paths that match a shell pattern, in byte order. A relative pattern starts from `folder`. */
GPtrArray *files_matching(const char *folder, const char *pattern);

void sort_paths(GPtrArray *paths);

typedef enum { WALK_ON, WALK_PAST, WALK_STOP } WalkStep;

/* Visits all that is below `folder`, a folder before its contents, without following symbolic links.
 * WALK_PAST leaves out a folder's contents. Returns false after WALK_STOP. */
typedef WalkStep (*WalkVisitor)(const char *path, const struct stat *file, void *data);
bool walk_tree(const char *folder, WalkVisitor visit, void *data);

/* Tells whether a folder is no part of the sources: ours, git's, or a build folder of CMake or Meson. */
bool is_outside_sources(const char *folder);
