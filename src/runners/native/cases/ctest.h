/* The tests of a CMake build, with the properties that decide how they run and are judged. */
#pragma once

#include "runners/native/build/build.h"

/* A TestLister. The user's arguments to ctest, such as -R, select among the tests. */
GPtrArray *ctest_list_tests(const Build *build, GError **error);
