/* Writes how several methods fare on a run with known faults. */
#pragma once

#include "rank/cost.h"
#include "report/output.h"

/* `cards` holds Scorecard. With `curves`, CSV has the cost-effectiveness curves in place of the costs. */
void report_scorecards(const Output *out, const GArray *cards, const GArray *faults, bool curves);
