/* Finds the user's file behind a name that the compiler recorded. Every function here is thread-safe. */
#pragma once

#include "base/error.h"

typedef struct Origins Origins;

/* Both paths must outlive it. */
Origins *origins_new(const char *root, const char *copy);
void origins_free(Origins *self);

/* The user's file that the compiler knew as `path` when it ran in `folder`. NULL if the build generated it.
 */
char *origins_find(Origins *self, const char *folder, const char *path);

/* How many lines a file has. */
uint32_t origins_line_count(Origins *self, const char *path);
