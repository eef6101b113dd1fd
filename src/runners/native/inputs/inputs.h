/* The tests that the user's command stands for: one for each file of --each, one for each row of --table,
 * or else the command alone. */
#pragma once

#include "runners/native/build/build.h"

/* Tells whether the options give inputs or a way to judge, so that faultline runs the tests itself. */
bool inputs_are_given(const RunOptions *options);

/* Returns the TestCases. */
GPtrArray *inputs_list_tests(const Build *build, GError **error);

/* Finds what is wrong with the native runners' options, before any time goes into a build. */
bool inputs_check_options(const RunOptions *options, GError **error);
