/* The results of `train`. */
#pragma once

#include "report/output.h"
#include "testability/training.h"

/* CSV has a row for each learner on each data set. JSON adds the confusion matrices, the best one's forecast
 * of each held-out class, and the analysis. */
void report_training(const Output *out, const Training *training);

/* The labelled features, as a table that `train` can read again. */
void report_samples(const Output *out, const Samples *samples);
