/* Finds programs among those that the copy's build has made. */
#pragma once

#include "runners/native/build/build.h"

/* For a project with no command that runs its tests: a TestCase for each program that is named like a test,
 * or is built on a test framework. */
GPtrArray *inputs_list_programs(const Build *build);

/* The user's command, with the copy's programs in place of theirs. */
char **inputs_locate_command(const Build *build, GError **error);
