/* Decides the verdict of a test that faultline has started itself. */
#pragma once

#include "base/process.h"
#include "runners/native/cases/case.h"
#include "runners/native/inputs/test_case.h"

/* What a command did. */
typedef struct {
    ProcessEnd end;
    GString *output; /* with the errors among it, unless the case compares its output */
    GString *errors;
    bool sanitizer; /* one ended a process of it */
} Execution;

/* Sets the result's verdict and reason. `reference` is what the case's reference program did, if it has one.
 * Fails if the file of expected output cannot be read. */
bool judge(const TestCase *test, const Execution *actual, const Execution *reference, Case *result,
           GError **error);
