/* The options that a CMake build folder was configured with. */
#pragma once

#include "base/error.h"

typedef struct CmakeCache CmakeCache;

/* Reads a CMakeCache.txt. It is empty if `path` is NULL or unreadable, or if it is not for the sources in
 * `root`. */
CmakeCache *cmake_cache_read(const char *path, const char *root);
void cmake_cache_free(CmakeCache *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(CmakeCache, cmake_cache_free)

/* NULL if there is no such entry. */
const char *cmake_cache_get(const CmakeCache *self, const char *name);

/* Appends the -D arguments that give another build folder the same options, and the sources that this one
 * fetched. */
void cmake_cache_add_choices(const CmakeCache *self, GPtrArray *arguments);

/* Tells whether an option, of any build system, would by its name build the tests. */
bool is_test_switch(const char *name);

/* The names of the options that are off and would, by their names, build the tests. */
GPtrArray *cmake_cache_test_switches(const CmakeCache *self);
