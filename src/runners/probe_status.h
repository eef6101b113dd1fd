/* Turns the way in which a test command ended into a record, for a failure that lies outside every test. */
#pragma once

#include "runners/probe.h"

/* Returns the record PROBE_COMMAND_TEST. The command's output is the log from the offset `log_start`. */
TestRecord *probe_command_record(const RunJob *job, const ProbeCommand *command, ProcessEnd end,
                                 off_t log_start);

/* Returns `argv` as a command for the user to paste. */
char *probe_shell_command(const char *const *argv);
