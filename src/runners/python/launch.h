/* How to start the tests with the probe in them, for the recorded run or for an experiment. */
#pragma once

#include "runners/runner.h"

typedef struct {
    GStrv argv, environment;
    char *folder; /* absolute */
} PythonLaunch;

void python_launch_free(PythonLaunch *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PythonLaunch, python_launch_free)

/* Installs the probe, and returns the launch of the project's own command. */
PythonLaunch *python_launch_new(const RunJob *job, GError **error);

/* Where the command only starts the tests' process, as tox does, that process reports how it was started.
 * Returns that launch if exactly one has been reported since the last call, or else NULL. */
PythonLaunch *python_launch_take_reported(const RunJob *job, const PythonLaunch *command);

/* Returns the launch of an experiment, which keeps its temporary files in `temporary`. It runs in `copy`, a
 * copy of the root, unless that is NULL. With `is_serial`, Django's workers are switched off. */
PythonLaunch *python_launch_for_variant(const PythonLaunch *self, const char *root, const char *copy,
                                        const char *temporary, bool is_serial);
