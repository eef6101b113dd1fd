/* Writes the files of a spool that tell a probe what to do. runners/probe.h describes them. */
#pragma once

#include "runners/probe.h"

/* `folder` is where the command runs. */
bool probe_write_orders(const char *spool, const char *folder, const ProbeCommand *command,
                        const TestSelection *tests, GError **error);
