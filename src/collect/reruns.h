/* Tells flaky tests from true failures, by running the failures again.
 *
 * A test that passes when only the failures run is either flaky or depends on the tests before it. The whole
 * suite is then run once more. If the test fails there again, it depends on order and stays a failure. */
#pragma once

#include "collect/recorder.h"
#include "collect/session.h"

/* Changes the verdicts of flaky tests, and marks those that depend on order. Fails only at Ctrl-C. */
bool rerun_failures(Session *session, Recorder *recorder, RunWriter *writer, GError **error);
