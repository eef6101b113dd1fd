/* Reads what the probe has noted of one process (agents/rust/trace.h). The process may still be running. */
#pragma once

#include <sys/types.h>

#include "base/error.h"

typedef struct {
    uint32_t block, count;
} BlockCount;

typedef struct {
    uint32_t parent; /* the number of the thread that started it, or 0 */
    pid_t task;
    uint32_t started; /* see rust_trace_age */
    bool has_ended, has_died;
    GString *name;
    GArray *blocks;   /* BlockCount, in the order of their first runs */
    GArray *children; /* pid_t */
    GArray *stack;    /* uint32_t: the return addresses at its last panic, or at its death */
} TracedThread;

typedef struct {
    pid_t process, parent_process;
    char *program;

    GArray *addresses;  /* uint32_t, by block; 0 for one that the compiler removed */
    GPtrArray *threads; /* TracedThread, by number less 1. The main thread is always there */
} RustTrace;

/* Returns NULL where the bytes are not a trace, or not yet. */
RustTrace *rust_trace_parse(const void *bytes, size_t size);
RustTrace *rust_trace_read(const char *path);
void rust_trace_free(RustTrace *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RustTrace, rust_trace_free)

/* The seconds since the thread started. */
double rust_trace_age(const TracedThread *thread);
