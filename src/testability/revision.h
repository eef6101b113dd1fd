/* A project's sources as they were at a git revision. */
#pragma once

#include "source/project.h"

/* Reads `now` as it was where the current branch left `revision`. `paths` and `options` are those that `now`
 * was read with. The repository and its work tree are only read. */
SourceProject *revision_read(const SourceProject *now, const char *const *paths, SourceOptions options,
                             const char *revision, GError **error);
