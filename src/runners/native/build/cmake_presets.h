/* CMakePresets.json, as far as is needed to build what a test preset tests. */
#pragma once

#include "base/error.h"

/* The name of the configure preset that a test preset uses, or NULL. Sets `folder` to its build folder, or to
 * NULL if it names none. */
char *cmake_presets_find(const char *root, const char *test_preset, char **folder);
