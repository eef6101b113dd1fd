/* Records one run: tests, reruns the failures, checks the result, and stores it. */
#pragma once

#include "collect/session.h"

typedef struct {
    char *folder; /* where the run is stored; the caller's to free */
    unsigned ran; /* tests of this run, those from before --resume among them */
    unsigned failed;
    bool is_red;      /* the project's own command failed */
    unsigned carried; /* results that --affected took over */
} RunSummary;

bool collect_run(Session *session, RunSummary *summary, GError **error);

/* The `suite` of the run that --resume or --affected would go on from, or NULL. */
char *collect_earlier_suite(const RunOptions *options);
