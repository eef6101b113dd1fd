/* Walks the files that make up a project, without the products of its builds, the caches of its tools and the
 * packages that are installed in it. */
#pragma once

#include <sys/stat.h>

#include "base/error.h"

/* `path` is from the root. `status` is that of a regular file, or of the one that a link leads to. Returns
 * false to end the walk. */
typedef bool (*ProjectFileVisitor)(const char *path, const struct stat *status, bool is_ignored, void *data);

/* Visits what git ignores, and what a link brings in from there or from outside, only `with_ignored`. Returns
 * false if the visitor has ended the walk. */
bool project_files_visit(const char *root, bool with_ignored, ProjectFileVisitor visit, void *data);
