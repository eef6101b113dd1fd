/* Turns the way in which a test command ended into a record, for a failure that lies outside every test. */
#pragma once

#include "runners/probe.h"

/* Returns the record PROBE_COMMAND_TEST. The command's output is the log from the offset `log_start`. */
TestRecord *probe_command_record(const RunJob *job, const ProbeCommand *command, ProcessEnd end,
                                 off_t log_start);

/* Runs `argv` in the root without any probe. Sets `*failure` to the record PROBE_COMMAND_TEST, or to NULL if
 * it passes. */
bool probe_try_plain_command(const RunJob *job, const char *const *argv, TestRecord **failure,
                             GError **error);

/* For a green run in which the probe made parallel tests take turns: gives the sink a failure if the shell
 * command `own`, which runs them side by side, fails. Its message is the first match of `complaint` in the
 * output. */
bool probe_try_side_by_side(const RunJob *job, const TestSelection *tests, const char *own,
                            const char *complaint, TestSink *sink, GError **error);

/* Returns `argv` as a command for the user to paste. */
char *probe_shell_command(const char *const *argv);
