/* Names the packages and lock files that differ, for failures that no change to the project's files explains.
 */
#pragma once

#include "experiment/experiment.h"

/* An ExperimentFunction, for the note NOTE_DEPENDENCIES. It runs no test. */
char *experiment_dependencies(const Experiment *experiment, GError **error);
