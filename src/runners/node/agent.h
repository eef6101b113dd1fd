/* Puts the probe for Node.js (agents/node) where the test command's processes find it. */
#pragma once

#include "runners/runner.h"

/* Writes the probe to the workspace, and returns our environment with what makes Node load it. */
GStrv node_agent_install(const RunJob *job, GError **error);
