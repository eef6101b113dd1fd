/* Finds the changes that broke the tests, and proves it by undoing them. */
#pragma once

#include "experiment/experiment.h"

/* An ExperimentFunction, for the note NOTE_CHANGES. */
char *experiment_changes(const Experiment *experiment, GError **error);
