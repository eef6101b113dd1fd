/* Asking a build tool for JSON. */
#pragma once

#include "runners/native/build/build.h"

#include <jansson.h>

/* Runs the command in `folder` and reads its output. */
json_t *tool_json(const Build *build, const char *folder, const char *const *argv, GError **error);

/* Appends a string, or each string of an array. */
void tool_json_strings(json_t *value, GPtrArray *into);
