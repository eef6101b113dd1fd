/* Runs a case that the probe picks from its program, so that its verdict agrees with the whole program's. */
#pragma once

#include "runners/native/inputs/executor.h"

/* As executor_run. The first case of a program to come here has the program run whole. */
TestRecord *picked_case_run(Executor *executor, const TestCase *test, Feedback *feedback, GError **error);
