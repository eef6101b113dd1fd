/* A constant is assigned at import, before any test, so a bug in it would never be ranked. Its line is
 * therefore credited to each test that runs a line that reads it. */
#pragma once

#include "runners/runner.h"

typedef struct PythonConstants PythonConstants;

PythonConstants *python_constants_new(const RunJob *job);
void python_constants_free(PythonConstants *self);

/* Adds to a test's lines those of the constants that they read, directly or through other constants. */
void python_constants_credit(PythonConstants *self, TestRecord *record);
