/* One call of the Go runner: runs a command whose test programs hold the probe, and completes their records.
 */
#pragma once

#include "runners/go/coverage.h"
#include "runners/go/project.h"

typedef struct {
    const GoProject *project;
    const char *const *argv;
    const char *folder;   /* the root, or a copy of it */
    const GArray *files;  /* GoFile; NULL where no lines are wanted */
    GoCoverage *coverage; /* likewise */
    const Variant *variant;
    const TestSelection *tests;
    char *const *earlier; /* the names of the last recorded run's tests */
    GPtrArray *seen;      /* takes the name of each test that is met, whether it is run or not */
} GoCall;

/* As a Runner's `run`. The overlay must have been written. */
bool go_call_run(const GoCall *call, TestSink *sink, GError **error);
