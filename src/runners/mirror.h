/* Keeps a copy of the project up to date, for builds that write among the sources. */
#pragma once

#include "runners/variant.h"

/* Copies what has changed below `root` since the last call, and removes what has gone. What a build has made
 * in `copy` stays. The user's own objects and programs arrive dated 1970, so that a build replaces them if it
 * can. A link that leads out of the project arrives as a copy of its goal, so that no write can pass through
 * it. The files of `variant`, which may be NULL, stand in for the project's until the next call. */
bool mirror_update(const char *root, const char *copy, const Variant *variant, GError **error);

/* The same, but leaves out each file or folder whose path `is_left_out` accepts. */
bool mirror_update_without(const char *root, const char *copy, const Variant *variant,
                           bool (*is_left_out)(const char *path), GError **error);

/* For a copy that lies at the root's own path below `home`: fills each folder above it with links to what the
 * real one holds, if `is_needed` says so. */
void mirror_link_surroundings(const char *root, const char *home,
                              bool (*is_needed)(const char *root, const char *above));

typedef struct {
    GPtrArray *written; /* takes the paths, from the root, of the files that were written */
    bool has_added, has_removed;
    bool (*is_left_out)(const char *path); /* optional; set by the caller */
} MirrorChanges;

/* The same, and tells what it did. */
bool mirror_update_noting(const char *root, const char *copy, const Variant *variant, MirrorChanges *changes,
                          GError **error);

/* Tells whether a folder is no part of the sources: ours, git's, a build folder of CMake or Meson, or a
 * Python environment or cache. */
bool is_outside_sources(const char *folder);

/* Tells whether a file is an object, a library or a program. */
bool is_built_file(const char *path);
