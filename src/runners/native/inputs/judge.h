/* Decides a test's verdict as its project's own runner would, and words the failure. */
#pragma once

#include "base/process.h"
#include "runners/native/inputs/test_case.h"
#include "spectrum/test_record.h"

/* What a command did. */
typedef struct {
    ProcessEnd end;
    GString *output; /* with the errors among it, unless the case compares its output */
    GString *errors;
    bool sanitizer; /* one ended a process of it */
} Execution;

/* Sets the record's verdict and message. `reference` is what the case's reference program did, if it has one.
 * Fails if the file of expected output cannot be read. */
bool judge(const TestCase *test, const Execution *actual, const Execution *reference, TestRecord *record,
           GError **error);
