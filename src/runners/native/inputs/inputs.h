/* The tests that the user's command stands for: one for each file of --each, one for each row of --table,
 * or else the command alone. */
#pragma once

#include "runners/native/build/build.h"

GPtrArray *inputs_list_tests(const Build *build, GPtrArray *products, GError **error);

/* Finds what is wrong with the native runners' options, before any time goes into a build. */
bool inputs_check_options(const RunOptions *options, GError **error);
