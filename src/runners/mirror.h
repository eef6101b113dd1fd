/* Keeps a copy of the project up to date, for builds that write among the sources. */
#pragma once

#include "runners/variant.h"

/* Copies what has changed below `root` since the last call, and removes what has gone. What a build has made
 * in `copy` stays. The user's own objects and programs arrive dated 1970, so that a build replaces them if it
 * can. The files of `variant`, which may be NULL, stand in for the project's until the next call. */
bool mirror_update(const char *root, const char *copy, const Variant *variant, GError **error);

/* The same, but leaves out each file or folder whose path `is_left_out` accepts. */
bool mirror_update_without(const char *root, const char *copy, const Variant *variant,
                           bool (*is_left_out)(const char *path), GError **error);

/* For a copy that lies at the root's own path below `home`: fills each folder above it with links to what the
 * real one holds, if `is_needed` says so. */
void mirror_link_surroundings(const char *root, const char *home,
                              bool (*is_needed)(const char *root, const char *above));
