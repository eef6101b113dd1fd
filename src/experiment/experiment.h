/* An experiment tests a guess about a red run, by asking the runner for some tests under a variant. What it
 * finds is stored with the run as a note (spectrum_note), from which the ranking and the reports read it. */
#pragma once

#include "collect/session.h"
#include "rank/diagnosis.h"

/* What an experiment is given. */
typedef struct {
    Session *session;
    const Spectrum *spectrum;
    const Diagnosis *diagnosis; /* with what the earlier experiments found */
    const char *since;          /* the last good revision, if the user named it */
    int64_t deadline;           /* the g_get_monotonic_time at which its budget is spent */
} Experiment;

/* Returns the text of the note, or NULL if there is nothing to tell. A spent budget or Ctrl-C is no error: it
 * returns what is known. An error is shown as a warning, and the diagnosis goes on without it. */
typedef char *(*ExperimentFunction)(const Experiment *experiment, GError **error);

/* Tells whether the budget is spent or the user has pressed Ctrl-C. */
bool experiment_must_stop(const Experiment *self);

/* As session_try, for the tests of `names`, and within the budget. */
GHashTable *experiment_try(const Experiment *self, const GPtrArray *names, Variant variant, GError **error);
