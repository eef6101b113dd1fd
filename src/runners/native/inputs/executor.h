/* The harness for tests that faultline starts and judges itself. It runs them on all cores. */
#pragma once

#include "runners/native/harness/harness.h"

/* Takes the list of TestCases over. Returns NULL if it is NULL or empty. */
Harness *executor_new(const Build *build, GPtrArray *tests);
