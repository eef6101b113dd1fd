/* Matches paths by their endings. Tools spell one file in several ways: Java's stack traces give only its
 * name, its class files give the path from the package, and coverage from another machine has a longer path.
 */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* Tells whether the last whole parts of `path` are `ending`: "a/bc/d" ends in "bc/d", but not in "c/d". */
bool path_ends_with(const char *path, const char *ending);

/* `path` without its first part, or NULL where it has only one. */
const char *path_next_ending(const char *path);

typedef struct PathIndex PathIndex;

PathIndex *path_index_new(void);
void path_index_free(PathIndex *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PathIndex, path_index_free)

/* Copies the path. Adding it again changes nothing. */
void path_index_add(PathIndex *self, const char *path);

/* The path that equals `ending`, or else the only one that ends in it. NULL where several do, since a wrong
 * file is worse than none. */
const char *path_index_find(const PathIndex *self, const char *ending);

/* The longest of the paths in which `longer` ends, or NULL. */
const char *path_index_find_within(const PathIndex *self, const char *longer);
