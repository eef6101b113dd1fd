/* Recovers the lines of a test whose process ended before its probe could write them. The test is run again
 * with $FAULTLINE_EAGER set, under which a probe writes each line as it is reached. That is too slow for a
 * whole suite. */
#pragma once

#include "runners/runner.h"

/* Adds the lines and branches to `record`. `run` and `state` are as a Runner's. */
bool last_lines_recover(bool (*run)(void *, const TestSelection *, const Variant *, TestSink *, GError **),
                        void *state, TestRecord *record, GError **error);
