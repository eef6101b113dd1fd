/* What the probes tell of the processes of one command (agents/c/exchange.h). A trace owns the files to which
 * they write, and reads their events as they come.
 *
 * A start is an instrumented process that was not started by another, together with its descendants. Its
 * counters are cut into pieces, and a test is some of those pieces. */
#pragma once

#include "base/error.h"
#include "c/exchange.h"

#include <sys/types.h>

/* A process as /proc described it. The lists end in NULL, and may be empty. */
typedef struct {
    pid_t pid;
    GPtrArray *arguments, *environment;
    const char *folder;
} Command;

typedef struct {
    uint64_t inode, size;
} OutputPlace;

#define NO_POSITION SIZE_MAX

typedef struct Start Start;

typedef struct {
    uint64_t id;
    pid_t pid;
    Start *start;
    GArray *slices; /* uint64_t: their places in the file of counters */
    unsigned piece_count;
    struct Piece *open; /* what it has done since its last cut */

    /* Known after trace_finish_start. */
    int status;      /* of its exit, or -1 if it never got there */
    uint32_t signal; /* that ended it, or 0 */
    bool sanitizer;  /* whether one ended it */
} TracedProcess;

typedef struct {
    uint64_t slice;
    const Count *counts;
    size_t length;
} SliceCounts;

/* What one process did between two cuts. */
typedef struct Piece {
    TracedProcess *process;
    Event end;                /* the event that ended it; in a last piece only the time is set */
    bool is_last;             /* its counts are those that stayed in the slices */
    size_t order;             /* of its end among all events */
    GArray *counts;           /* SliceCounts */
    const SliceFrame *frames; /* of an EVENT_SIGNAL */
    uint64_t caller;          /* of an EVENT_ENTER */
    GString *text, *observed;
} Piece;

struct Start {
    Command command;
    GArray *ancestors; /* Command, the parent first; faultline's child is the last */
    GArray *outputs;   /* OutputPlace */
    const char *input; /* see FACT_INPUT; NULL if standard input is not redirected */
    int64_t time, latest_time;
    size_t position;      /* how much had been printed on the console before it, or NO_POSITION */
    GPtrArray *processes; /* the first is the one that was started */
    GPtrArray *pieces;    /* in order; whole after trace_finish_start */
    bool picks_cases;     /* it heeds CASE_VARIABLE */
    bool is_closed;
    bool is_stopped; /* by faultline, for taking too long */
};

typedef struct Trace Trace;

/* Makes links, at `path` and beside it, by which the probes reach the files. */
Trace *trace_open(const char *path, GError **error);
void trace_close(Trace *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Trace, trace_close)

/* The "NAME=VALUE" that a command needs in its environment, and the path in it. */
const char *trace_setting(const Trace *self);
const char *trace_path(const Trace *self);

/* The descriptor of the file of counters. */
int trace_counters(const Trace *self);

/* Forgets everything, and starts empty files. A daemon left by an earlier command keeps the old counters. */
bool trace_reset(Trace *self, GError **error);

/* Reads the events that have come, and tells whether there were any. */
bool trace_read(Trace *self);

/* The Starts so far, in order. */
GPtrArray *trace_starts(const Trace *self);

/* The process with this id, or NULL. */
TracedProcess *trace_process(const Trace *self, uint64_t id);

/* Takes the start to be over: notes how its processes ended, and adds their last pieces. */
void trace_finish_start(const Trace *self, Start *start);

/* Reads the part of a slice that comes before its frames. Returns false if it is damaged. */
bool trace_read_slice(const Trace *self, uint64_t place, Slice *slice);

static inline const TracedProcess *start_process(const Start *self) {
    return self->processes->pdata[0];
}

/* The value of a variable in its environment, or in that of the ancestor that cleared it; or NULL. */
const char *start_setting(const Start *self, const char *name);
