/* Writes the ranker's accuracy on each set of cases, beside the best formula's. */
#pragma once

#include "rank/train/known_cases.h"
#include "report/output.h"

/* `accuracies` holds SetAccuracy. */
void report_accuracy(const Output *out, const GArray *accuracies);
