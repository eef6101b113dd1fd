/* A JVM that stays up and answers requests: the warm compiler, or a warm runner of tests. It reads lines from
 * its standard input, and ends when that is closed, so it never outlives us. */
#pragma once

#include "base/process.h"
#include "runners/runner.h"

/* In `argv`, stands for the file to which the server writes its replies. */
#define JVM_SERVER_REPLIES "(replies)"

typedef struct {
    Process process;
    int requests, replies; /* our ends of two pipes */
    GString *unread;
} JvmServer;

/* What it prints goes to the log. */
JvmServer *jvm_server_start(const RunJob *job, const char *const *argv, const char *const *environment,
                            const char *folder, GError **error);
void jvm_server_stop(JvmServer *self);

bool jvm_server_send(const JvmServer *self, const GString *request);

/* Returns the next line of its replies. Returns NULL if it has ended; and also sets `error` at Ctrl-C, or at
 * `deadline` unless that is 0. */
char *jvm_server_read(JvmServer *self, int64_t deadline, GError **error);
