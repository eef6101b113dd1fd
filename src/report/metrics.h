/* The output of `faultline metrics`. */
#pragma once

#include "metrics/metrics.h"
#include "report/output.h"

/* Writes a row for each measured class, or method. Text, and any format with --top, has the most complex
 * first. */
void report_metrics(const Output *out, const SourceProject *project, const Metrics *metrics, bool of_methods);

/* Writes the name, attribute and meaning of each MetricColumn. */
void report_metric_list(const Output *out, const GArray *columns);
