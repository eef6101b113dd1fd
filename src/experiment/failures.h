/* What the experiments that look for causes ask about failing tests. */
#pragma once

#include "experiment/experiment.h"

/* The failing Tests that no cause explains yet, by bug, and in each bug the simplest first. */
GPtrArray *failures_without_cause(const Experiment *experiment);

/* Tells whether two messages, which may be NULL, are of one failure. Numbers and folders may differ. */
bool failures_are_alike(const char *message, const char *other);
