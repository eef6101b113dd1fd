/* The file in which a process of a Rust project notes what each of its threads runs. The probe writes it
 * through a shared mapping, so it is whole however the process ends; src/runners/rust/trace.c reads it.
 *
 * It is a header, the address of each basic block, and then chunks. A thread takes a chunk at a time and
 * fills it with entries, in the order in which things happen. Addresses are those in the program's file. */
#pragma once

#include <stdint.h>

#define TRACE_VARIABLE "FAULTLINE_TRACES" /* the folder for the files, PID.trace */

enum { TRACE_PATH_SIZE = 4096, TRACE_ENTRIES = 62 };

typedef struct {
    uint32_t process, parent_process;
    uint32_t block_count;
    uint32_t first_chunk, end_chunk; /* offsets in the file, counted in chunks */
    char program[TRACE_PATH_SIZE];
} TraceHeader;

/* An entry's `what` is 0 where there is none, a block's index plus 1 with its count as the value, or one of
 * these. */
enum {
    TRACE_STARTED = 0x7fffff00, /* the value is the thread that started this one; 0 for the main thread */
    TRACE_CLOCK,                /* when, in milliseconds of CLOCK_MONOTONIC */
    TRACE_TASK,                 /* the thread's id for the kernel */
    TRACE_NAME,                 /* four more bytes of the thread's name */
    TRACE_ENDED,
    TRACE_SPAWNED, /* the value is the id of a child process */
    TRACE_PANICKED,
    TRACE_DIED,  /* the value is a signal, or 0 for exit() */
    TRACE_FRAME, /* a return address on the stack of the panic or death before it, innermost first */
};

typedef struct {
    uint32_t what, value;
} TraceEntry;

typedef struct {
    uint32_t thread; /* from 1, which is the main thread */
    uint32_t unused[3];
    TraceEntry entries[TRACE_ENTRIES];
} TraceChunk;
