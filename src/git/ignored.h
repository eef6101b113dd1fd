/* Tells which of a project's files git ignores. People keep their keys and local settings in such files, so
 * faultline neither stores nor shows their text. Not for several threads at once. */
#pragma once

#include "base/error.h"

typedef struct IgnoredFiles IgnoredFiles;

/* Nothing is ignored outside a repository, or in a project that lies in an ignored folder of some other one.
 */
IgnoredFiles *ignored_files_new(const char *root);
void ignored_files_free(IgnoredFiles *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(IgnoredFiles, ignored_files_free)

/* `path` is a file or folder, from the root. */
bool ignored_files_hold(IgnoredFiles *self, const char *path);
