/* Testability, and labels, for people and for programs. */
#pragma once

#include "report/output.h"
#include "testability/assessment.h"

/* With `by_package`, CSV has a row for each package instead of each class, and text lists only packages. */
void report_testability(const Output *out, const Assessment *assessment, bool by_package);

/* Its text form, and its SARIF and quickfix forms. */
void report_testability_text(const Output *out, const Assessment *assessment, bool by_package);
void report_testability_places(const Output *out, const Assessment *assessment);

void report_labels(const Output *out, const Labels *labels);
