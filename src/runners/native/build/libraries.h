/* The installed libraries that a project's programs load, for --affected to watch. */
#pragma once

#include "runners/native/gcov/modules.h"

/* Adds those of the modules that have run to the catalog's dependencies. */
void libraries_note(const Build *build, Modules *modules);
