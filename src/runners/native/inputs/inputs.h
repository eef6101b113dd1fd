/* The tests that the user's command stands for: one for each file of --each, one for each row of --table,
 * or else the command alone. */
#pragma once

#include "runners/native/build/build.h"

/* Tells whether the options give inputs or a way to judge, so that faultline runs the tests itself. */
bool inputs_are_given(const RunOptions *options);

/* Returns the TestCases. */
GPtrArray *inputs_list_tests(const Build *build, GError **error);

/* For a project with no command that runs its tests: a TestCase for each program that is named like a test,
 * or is built on a test framework. */
GPtrArray *inputs_list_programs(const Build *build);

/* The folder of the nearest Makefile above a program, from which Make builds and runs it; else the program's
 * own. */
char *inputs_makefile_folder(const Build *build, const char *program);

/* The user's command, with the copy's programs in place of theirs. */
char **inputs_locate_command(const Build *build, GError **error);

/* Finds what is wrong with the native runners' options, before any time goes into a build. */
bool inputs_check_options(const RunOptions *options, GError **error);
