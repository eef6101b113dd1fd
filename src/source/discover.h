/* Finds the source files under the paths that the user gave. */
#pragma once

#include "source/project.h"

/* Adds a SourceFile, not yet read, to `project` for each file found, and counts those left out. */
bool source_discover(SourceProject *project, const char *const *paths, SourceOptions options, GError **error);
