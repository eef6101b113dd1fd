/* A test command that stays alive between calls, so that experiments are spared its start.
 *
 * The command finds a descriptor in $FAULTLINE_SERVER: one end of a pair of sockets. For each call, the first
 * included, it is sent a line with the path of a spool (runners/probe.h). When the tests are over it replies
 * with a line that holds their exit status, or minus the number of the signal that ended them. It may also
 * just end. If it does so before it has written to the spool, a new process is started for the same call.
 * At the end of its input it must clean up and end. */
#pragma once

#include "base/process.h"

typedef struct ProbeServer ProbeServer;

/* No process starts until the first call. */
ProbeServer *probe_server_new(void);
void probe_server_free(ProbeServer *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ProbeServer, probe_server_free)

bool probe_server_is_running(const ProbeServer *self);

/* Tells the process that no more calls will come, so that it can clean up while the caller goes on. */
void probe_server_dismiss(ProbeServer *self);

/* The rest is for runners/probe.c. */

/* Starts `spec` to serve a later call. */
bool probe_server_start(ProbeServer *self, const ProcessSpec *spec, GError **error);

/* Starts `spec` unless it is running, and sends it `spool`. If that is NULL, it is not asked to serve. */
bool probe_server_call(ProbeServer *self, const ProcessSpec *spec, const char *spool, GError **error);

/* Waits at most `seconds` for the call to end, and tells whether it has. */
bool probe_server_wait(ProbeServer *self, double seconds, ProcessEnd *end);

/* Ends the process in the middle of a call. */
void probe_server_interrupt(ProbeServer *self);
