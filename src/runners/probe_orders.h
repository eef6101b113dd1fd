/* Writes the files of a spool that tell a probe what to do. runners/probe.h describes them. */
#pragma once

#include "runners/probe.h"

/* `folder` is where the command runs. */
bool probe_write_orders(const char *spool, const char *folder, const ProbeCommand *command,
                        const TestSelection *tests, GError **error);

/* For a probe that is written in C: the spool's selection, or NULL if it has none; and one record of the
 * fields, which end in NULL. */
TestSelection *probe_read_selection(const char *spool);
void probe_append_record(GString *text, const char *const *fields);
