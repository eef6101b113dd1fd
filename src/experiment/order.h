/* Finds the test that makes another one fail by running before it: its polluter. */
#pragma once

#include "experiment/experiment.h"

/* An ExperimentFunction, for the note NOTE_ORDER. */
char *experiment_order(const Experiment *experiment, GError **error);
