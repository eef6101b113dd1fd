/* How CTest is called in the copy. */
#pragma once

#include "runners/native/build/build.h"

/* "ctest" and the user's arguments, without those that would change the form of the output or write a report
 * among the user's files. `configuration` may be NULL. */
char **ctest_arguments(const Build *build, const char *configuration);

/* The folder that --test-dir names, or else the highest in the tree that has tests; or NULL. */
char *ctest_folder(const Build *build);

/* Adds to a pattern for -R an alternative that matches just this name. */
void ctest_add_name_pattern(GString *pattern, const char *name);

/* The command that runs at least the tests of `names`, or all if that is NULL. */
char **ctest_command(char **arguments, int job_count, const GPtrArray *names);
