/* Tells a project's own source from its tests and from the code that it bundles, by path. */
#pragma once

#include "base/error.h"

/* Stored by number: append only. Only source is ranked. */
typedef enum { ROLE_SOURCE, ROLE_TEST, ROLE_THIRD_PARTY, ROLE_EXCLUDED } FileRole;

/* `path` is relative to the root. `include` and `exclude` are lists of globs, or NULL; a glob matches a path,
 * a folder above it, or its last part. `exclude` wins over `include`, and both over the usual names. */
FileRole scope_role(const char *path, const char *const *include, const char *const *exclude);

/* What a folder's name alone says: ROLE_TEST for "tests", ROLE_THIRD_PARTY for "vendor", else ROLE_SOURCE. */
FileRole role_of_folder(const char *name);

/* The same for a source set of Maven or Gradle, which is a folder beside src/main. */
FileRole role_of_source_set(const char *name);

/* Tells whether any of the globs matches. */
bool scope_matches(const char *path, const char *const *globs);
