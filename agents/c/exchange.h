/* What the C probe and faultline tell each other.
 *
 * $FAULTLINE_COUNTERS names an empty file. Each instrumented program or library that a process loads appends
 * a slice to it and maps the slice over its own counters, so that they outlast any end of the process.
 *
 * The first process to load a module also writes KEY.layout beside that file, where KEY is the slice's
 * `module` in hexadecimal. The first line is the module's path. Each object file follows as "unit STAMP
 * PATH.gcda", and each of its functions as "IDENT OFFSET COUNT", the place of its counters in the slice. */
#pragma once

#include <signal.h>
#include <stdint.h>

#define COUNTERS_VARIABLE "FAULTLINE_COUNTERS"

/* Ends a process after every thread has written its stack. */
#define STOP_SIGNAL (SIGRTMAX - 3)

enum { SLICE_FRAMES = 500 };

typedef struct {
    uint64_t address;     /* within the instruction that was running */
    uint32_t repeats;     /* more than 1 in a recursion */
    uint16_t thread;      /* 0 is the one that ended the process */
    uint16_t interrupted; /* by a signal, rather than waiting for a call to return */
} SliceFrame;

/* The head of a slice. The counters follow it. */
typedef struct {
    uint64_t size;    /* of the whole slice */
    uint64_t module;  /* stands for the module's file */
    uint64_t process; /* shared by the slices of one process; 0 if the slice was never used */
    uint64_t bias;    /* what the loader added to the module's addresses */
    uint64_t start;   /* the module's code lies between these addresses */
    uint64_t end;
    uint32_t signal;    /* that ended the process, or 0 */
    uint32_t sanitizer; /* whether one ended the process */
    uint32_t frame_count;
    uint32_t padding;
    SliceFrame frames[SLICE_FRAMES]; /* of all modules and threads; each thread's innermost comes first */
} Slice;

/* The fork server. A program started with this variable set to the number of a packet socket stops before any
 * constructor has run. It reads requests: its arguments, each ending in NUL and as many as it was started
 * with, along with three descriptors for the standard streams. To each it answers with the pid_t of a new
 * process, a child of its own parent, that goes on to run the program. */
#define SERVER_VARIABLE "FAULTLINE_SERVER"
#define SERVER_SYMBOL "faultline_serve"

enum { SERVER_REQUEST_LIMIT = 1 << 15 };

/* A cmocka or Unity program runs only the case whose number, from 1, this variable holds. If it is empty, the
 * program runs none, and prints the name of each on a line after the mark. */
#define CASE_VARIABLE "FAULTLINE_CASE"
#define CASE_MARK "faultline case: "
