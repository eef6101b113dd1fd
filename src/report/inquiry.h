/* Answers to `faultline show`, as text or JSON. */
#pragma once

#include "rank/evidence.h"
#include "report/output.h"

/* One test's whole failure, and how the passing test that is most like it differs. */
void report_test(const Output *out, const Evidence *evidence, const Test *test);

/* The tests that run a line, and the values that they had there. */
void report_line(const Output *out, const Evidence *evidence, uint32_t element);
