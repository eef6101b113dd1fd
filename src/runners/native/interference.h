/* A suite that also finds out whether its failures are faultline's own doing, so that --check follows the
 * project's own command. The functions are those of suite.h. */
#pragma once

#include "runners/native/suite.h"

void *interference_open(const RunJob *job, const BuildSystem *const *systems, GError **error);
bool interference_run(void *state, const TestSelection *tests, const Variant *variant, TestSink *sink,
                      GError **error);
void interference_close(void *state);
