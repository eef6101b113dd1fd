/* Finds the targets by which a Makefile runs its tests. */
#pragma once

#include "runners/native/build/build.h"

/* Tells whether Automake wrote the Makefile. */
bool is_automake(const Build *build);

/* The commands that may run the tests, the likeliest first. Each is a list of words, to be run in the tree.
 */
GPtrArray *make_test_commands(const Build *build);
