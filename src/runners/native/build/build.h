/* An instrumented build. Stand-ins for the compilers come first on its PATH and add the counters and the
 * probe, so that every build system is instrumented in the same way. */
#pragma once

#include "runners/runner.h"

typedef struct {
    const RunJob *job;
    char *folder;       /* where the products are; under the workspace */
    bool is_copy;       /* the folder is a copy of the project, and holds the sources too */
    char **environment; /* for the build and for the tests */
} Build;

/* Installs the stand-ins and makes the folder `name`/`place`, or `name` for a copy if `place` is NULL.
 * `settings` is whatever cannot change without starting afresh: the folder is emptied if they, the compilers
 * or the probe differ from last time.
 * `c_compiler` and `cxx_compiler` are commands to use unless $CC and $CXX are set; they may be NULL. */
Build *build_open(const RunJob *job, const char *name, const char *place, const char *settings,
                  const char *c_compiler, const char *cxx_compiler, GError **error);
void build_free(Build *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Build, build_free)

/* Runs a step in the project's root; see runner_step. */
bool build_step(const Build *self, const char *what, const char *const *argv, GError **error);

/* The user's file that the compiler knew as `path` when it ran in `folder`. NULL if the build generated it.
 */
char *build_source_path(const Build *self, const char *folder, const char *path);

/* The user's file of which `path` is the copy; else `path` itself. */
char *build_original_path(const Build *self, const char *path);

/* `path` as the user would type it in the project's root. */
const char *build_short_path(const Build *self, const char *path);

/* The path of the file `marker` in the user's own build folder; the latest of several. NULL if there is none.
 */
char *build_find_users(const char *root, const char *marker);

/* Where the user builds, from the root, given what build_find_users has `found`; else "build". */
char *build_place(const char *root, const char *found, const char *marker);

/* Empties the folder, as after a configuration that failed. */
bool build_empty(const Build *self, GError **error);

/* Appends the words of --configure. */
bool build_add_configure_words(const RunJob *job, GPtrArray *words, GError **error);

/* Tells whether a folder is no part of the sources: ours, git's, or a build folder of CMake or Meson. */
bool is_outside_sources(const char *folder);
