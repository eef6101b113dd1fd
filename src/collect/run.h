/* One whole run: build, test, rerun the failures, check, and store. */
#pragma once

#include "base/feedback.h"
#include "runners/runner.h"

typedef struct {
    char *folder; /* where the run is stored; the caller's to free */
    unsigned ran; /* tests of this run, those from before --resume among them */
    unsigned failed;
    unsigned carried; /* results that --affected took over */
} RunSummary;

/* Ctrl-C is held back meanwhile, and stops the run with an error. */
bool collect_run(const RunOptions *options, Feedback *feedback, RunSummary *summary, GError **error);

/* The `suite` of the run that --resume or --affected would go on from, or NULL. */
char *collect_earlier_suite(const RunOptions *options);
