/* Finds the source file of a compiled class. A class file names only its package and its file, and several
 * modules may hold a file of that name in that package. */
#pragma once

#include <glib.h>
#include <stdbool.h>

typedef struct JvmSources JvmSources;

/* Lists the sources and build scripts under `root`, but for hidden folders and the build tools' output. */
JvmSources *jvm_sources_new(const char *root);
void jvm_sources_free(JvmSources *self);

/* The pom.xml and Gradle scripts, relative to the root. */
const GPtrArray *jvm_sources_build_scripts(const JvmSources *self);

/* `origin` is as the agent writes it: the folder or jar of the class, '!', and the package's path with the
 * file's name, as in "./core/target/classes/!a/b/C.java". Returns the source's path from the root, or NULL
 * for generated or foreign code. `is_test` tells whether the class was compiled among tests. */
const char *jvm_sources_find(const JvmSources *self, const char *origin, bool *is_test);
