/* Splits the tests that run a program of a known framework into single cases. */
#pragma once

#include "runners/native/build/build.h"

/* Returns the new list of TestCases; `tests` is left to be freed. Tests of other programs of the project get
 * their arguments as parameters, unless they have some. */
GPtrArray *split_tests(const Build *build, GPtrArray *products, GPtrArray *tests, GError **error);
