/* What `faultline run` does: it records a run and, if that is red, ranks it and makes the experiments that
 * the ranking suggests. The caller then ranks it again, with what they found. */
#pragma once

#include "collect/run.h"
#include "workflow/diagnoser.h"

typedef struct {
    double budget;     /* seconds for all experiments; 0 for none, and below 0 for the default */
    const char *since; /* the last good revision, or NULL */
} ExperimentOptions;

/* `spectrum` is set to the stored run, or to NULL for a shard that needed no experiments. It is the caller's,
 * and must outlive `diagnoser`'s use. Call process_defer_interruptions first, so that Ctrl-C can stop the run
 * in good order.
 */
bool workflow_run(const RunOptions *options, const ExperimentOptions *wanted, Diagnoser *diagnoser,
                  RunSummary *summary, Spectrum **spectrum, GError **error);
