/* The experiment that watches values. rank/observations.h describes its note. */
#pragma once

#include "experiment/experiment.h"

char *values_experiment(const Experiment *experiment, GError **error);
