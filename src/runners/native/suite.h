/* A C or C++ project whose tests can be run: its instrumented copy, and the harness that runs them there. */
#pragma once

#include "runners/native/build/systems.h"

/* Builds the project with the first of `systems`, a list that ends in NULL, under which it has tests. */
void *suite_open(const RunJob *job, const BuildSystem *const *systems, GError **error);

/* A Runner's `run` and `close`. */
bool suite_run(void *suite, const TestSelection *tests, const Variant *variant, TestSink *sink,
               GError **error);
void suite_close(void *suite);
