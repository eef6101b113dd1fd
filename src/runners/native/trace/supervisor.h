/* Runs a test command under a trace. It reads the command's output and the probes' events as they come, and
 * stops a test that hangs in such a way that it leaves its stack, while the command goes on to the next. */
#pragma once

#include "base/process.h"
#include "runners/native/trace/trace.h"

typedef struct Supervisor Supervisor;
struct Supervisor {
    Trace *trace;
    GString *console; /* the command's output and errors; `on_tick` may remove what it has read */
    int log;          /* takes a copy, up to a limit; or 0 */

    double patience;    /* seconds for which a process may run while no case begins or ends; 0: no limit */
    int64_t deadline;   /* as a Variant's */
    bool may_be_silent; /* for as long as it likes, while no instrumented process runs */
    bool is_one_test;   /* the command itself is stopped when patience runs out */

    /* Optional. Called whenever there is news. */
    bool (*on_tick)(Supervisor *self, GError **error);

    /* Optional. The seconds after which the project's runner will kill this start, or 0. */
    double (*time_limit)(Supervisor *self, const Start *start);

    void *data;

    double patience_after_hang; /* takes the place of `patience` once that has run out; 0 if it stays */
    double waited;              /* result: the seconds for which hangs were waited for */
};

/* `spec` has no streams, and its environment has the trace's setting. A failing command is no error. */
bool supervisor_run(Supervisor *self, const ProcessSpec *spec, ProcessEnd *end, GError **error);
