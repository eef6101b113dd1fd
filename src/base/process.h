/* Child processes, each the leader of its own process group, so that a time-out or an interruption also ends
 * whatever the child started. Every function may be called from any thread. */
#pragma once

#include <sys/types.h>

#include "base/error.h"

typedef struct ProcessSpec {
    const char *const *argv;        /* argv[0] is looked up in our own PATH unless it holds a slash */
    const char *const *environment; /* NULL: ours */
    const char *folder;             /* NULL: ours. $PWD follows it */
    const char *input;              /* file for standard input; NULL: /dev/null */
    int output;                     /* descriptor for standard output; 0: /dev/null */
    int errors;                     /* descriptor for standard error; 0: /dev/null */
    int inherited;                  /* one more descriptor, kept open under its own number; 0: none */
    int last_signal;                /* sent to the group on a time-out, a second before SIGKILL; 0: none */
    bool spares_children;           /* what it has started lives on if it ends by itself */

    /* Optional: tried before posix_spawn. Returns a child of ours that leads its group, or 0 to fall back. */
    pid_t (*spawn)(const struct ProcessSpec *spec);
    void *spawn_data;
} ProcessSpec;

typedef struct {
    int status;     /* exit status; 128 + signal after a signal */
    int signal;     /* 0 after a normal exit */
    bool timed_out; /* we killed it */
    double seconds;
} ProcessEnd;

typedef struct {
    pid_t pid;
    int handle;
    int64_t started;
    bool spares_children;
} Process;

/* Starts a child. Every successful call must be followed by one process_finish. */
bool process_start(Process *self, const ProcessSpec *spec, GError **error);

/* Waits at most `seconds` for the child to end, and tells whether it has. */
bool process_wait(const Process *self, double seconds);

/* Lets the child's group clean up after a SIGINT, for two seconds at most. */
void process_interrupt(const Process *self);

/* Kills what is left of the child's group and collects its status. */
ProcessEnd process_finish(Process *self);

/* Runs a child to its end, or for `timeout` seconds if that is above 0. A non-zero status is no error:
 * returns false only if the child cannot be started or the user interrupts us. */
bool process_run(const ProcessSpec *spec, double timeout, ProcessEnd *end, GError **error);

/* As process_run, and appends the last PROCESS_CAPTURE_LIMIT bytes of standard output to `output` and of
 * standard error to `errors`. Pass one string twice to interleave them; NULL leaves a stream to `spec`. */
bool process_capture(const ProcessSpec *spec, double timeout, GString *output, GString *errors,
                     ProcessEnd *end, GError **error);
#define PROCESS_CAPTURE_LIMIT ((size_t)64 << 20)

/* Tells whether any process, ours or not, has ended or does so within `seconds`. */
bool process_has_ended(pid_t pid, double seconds);

/* Holds back SIGINT, SIGTERM and SIGHUP, so that the caller can stop in good order. Call it before any
 * thread starts. SIGPIPE is held back too, but is no interruption. Children get the default handling. With
 * false, lets them through again. */
void process_defer_interruptions(bool defer);

/* Returns true and sets `error` once one of those signals has arrived. */
bool process_interrupted(GError **error);
