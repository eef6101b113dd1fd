/* Finds the source file of a compiled class. A class file names only its package and its file, and several
 * modules may hold a file of that name in that package. */
#pragma once

#include <time.h>

#include "source/syntax/tree.h"

typedef struct JvmSources JvmSources;

/* Lists the sources and build scripts under `root`, but for hidden folders and the build tools' output. */
JvmSources *jvm_sources_new(const char *root);
void jvm_sources_free(JvmSources *self);

/* Paths are relative to the root. */

/* Tells whether a file configures Maven or Gradle. */
bool jvm_is_build_script(const char *path);

const GPtrArray *jvm_sources_build_scripts(const JvmSources *self);

/* The Java files, in byte order. */
const GPtrArray *jvm_sources_of_java(const JvmSources *self);

/* Tells whether a source, a resource or a build script has been changed or moved after that time. */
bool jvm_sources_changed_since(const JvmSources *self, struct timespec time);

/* The tree of a Java file, which is kept; NULL for any other. */
const SyntaxTree *jvm_sources_tree(JvmSources *self, const char *path);

/* Of the sources whose last part is `name`, the one that shares most folders with `path`; or NULL. */
const char *jvm_sources_nearest(const JvmSources *self, const char *name, const char *path);

/* `origin` is as the agent writes it: the folder or jar of the class, '!', and the package's path with the
 * file's name, as in "./core/target/classes/!a/b/C.java". Code inlined from another file has
 * two marks, since its class may lie anywhere. Returns the source's path from the root, or NULL
 * for generated or foreign code. `is_test` tells whether the class was compiled among tests. */
const char *jvm_sources_find(JvmSources *self, const char *origin, bool *is_test);
