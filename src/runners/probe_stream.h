/* Reads the records of one probe (runners/probe.h) into the catalog and a sink. */
#pragma once

#include "runners/probe.h"

typedef struct ProbeStream ProbeStream;

/* What the streams of one launch share. */
typedef struct {
    const RunJob *job;
    const ProbeCommand *command;
    const TestSelection *tests;
    TestSink *sink;
    GPtrArray *reported;  /* takes the name of each test that goes to the sink */
    GHashTable *packages; /* a set of the names and versions that the catalog has been given */
    unsigned expected, ended, omitted, failures;
} ProbeTarget;

/* `stem` is the path of the probe's files without their ending. */
ProbeStream *probe_stream_new(const char *stem, ProbeTarget *target);
void probe_stream_free(ProbeStream *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ProbeStream, probe_stream_free)

/* Reads the whole records that have been added since the last call. */
bool probe_stream_read(ProbeStream *self, GError **error);

/* The process that is running tests; 0 where no test is open or the probe has not said. */
pid_t probe_stream_busy_process(const ProbeStream *self);

/* The process that would wait for ever if that one died, or 0. */
pid_t probe_stream_waiter(const ProbeStream *self);

/* Marks the open tests that are past their time as hung, and tells whether there are any. */
bool probe_stream_find_hung(ProbeStream *self);

/* Records the tests that were open when the process died: the hung ones if there are any, else all as
 * crashed. `died` tells whether there were any. */
bool probe_stream_record_death(ProbeStream *self, bool *died, GError **error);
