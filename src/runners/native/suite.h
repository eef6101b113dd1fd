/* A C or C++ project whose tests can be run: its instrumented copy, and the harness that runs them there. */
#pragma once

#include "runners/native/build/systems.h"

/* Builds the project with the first of `systems`, a list that ends in NULL, under which it has tests. */
void *suite_open(const RunJob *job, const BuildSystem *const *systems, GError **error);

/* A Runner's `run` and `close`. */
bool suite_run(void *suite, const TestSelection *tests, const Variant *variant, TestSink *sink,
               GError **error);
void suite_close(void *suite);

/* The same suite, built without counters in the workspace of `job`. NULL if that fails, or if the project has
 * no test command of its own. */
void *suite_open_plain(const void *suite, const RunJob *job);

const Build *suite_build(const void *suite);

/* Tells whether tests have run side by side that the project's own command runs in turn. */
bool suite_has_added_jobs(const void *suite);
