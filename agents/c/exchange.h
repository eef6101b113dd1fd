/* What the C probe and faultline tell each other.
 *
 * $FAULTLINE_COUNTERS names an empty file. Each instrumented program or library that a process loads appends
 * a slice to it and maps the slice over its own counters, so that they outlast any end of the process.
 *
 * The first process to load a module also writes KEY.layout beside that file, where KEY is the slice's
 * `module` in hexadecimal. The first line is the module's path. Each object file follows as "unit STAMP
 * PATH.gcda", and each of its functions as "IDENT OFFSET COUNT", the place of its counters in the slice.
 * KEY.elf is a hard link to the module, which a recipe may delete once it has run.
 *
 * Two more files have that name with an ending. Each process appends Events to EVENTS_ENDING. CONSOLE_ENDING
 * is the pipe that takes the test command's output, and each process writes START_MARK there, then its id in
 * 16 hexadecimal digits, so that faultline knows what was printed before it started. */
#pragma once

#include <signal.h>
#include <stdint.h>

#define COUNTERS_VARIABLE "FAULTLINE_COUNTERS"
#define COUNTERS_NAME "faultline-counters" /* of that file, which is in memory */
#define EVENTS_ENDING ".events"
#define CONSOLE_ENDING ".console"
#define START_MARK "\001faultline\001"

/* If this is set, processes are not cut into cases. */
#define WHOLE_VARIABLE "FAULTLINE_WHOLE"

/* Ends a process after every thread has written its stack. */
#define STOP_SIGNAL (SIGRTMAX - 3)

enum { SLICE_FRAMES = 500, SLICE_TEXT = 2048, SLICE_WRITERS = 64 };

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
    uint32_t exit_code;    /* the exit status plus 1, or 0 */
    uint32_t text_length;  /* of what was printed and is in no event yet */
    uint32_t writer_count; /* the rest is for faultline_on_cut */
    void (*writers[SLICE_WRITERS])(int file);
    uint64_t place; /* the slice's offset in the file */
    char text[SLICE_TEXT];
    SliceFrame frames[SLICE_FRAMES]; /* of all modules and threads; each thread's innermost comes first */
} Slice;

/* A cut moves what has been counted so far out of the slices and into events, so that the counts between two
 * cuts stand alone. What follows the last cut stays in the slices. */
typedef enum {
    EVENT_START,    /* `value` is the pid, and Facts follow */
    EVENT_FORK,     /* `value` is the pid, and the parent's id follows */
    EVENT_SLICE,    /* `value` is the place of one of the process's slices */
    EVENT_COUNTS,   /* `value` is the place of a slice, and Counts follow */
    EVENT_TEXT,     /* what it printed on standard output or standard error follows */
    EVENT_OBSERVED, /* what the functions given to faultline_on_cut wrote follows */
    EVENT_PICKS,    /* it heeds CASE_VARIABLE */

    /* Each of these ends a cut. */
    EVENT_PRINT,  /* it has printed a line that may be a verdict */
    EVENT_ENTER,  /* it has entered the function of test code at `value`; the call's address follows */
    EVENT_LEAVE,  /* it has returned from that function */
    EVENT_SIGNAL, /* a test framework is about to catch the signal `value`; SliceFrames follow */
} EventKind;

typedef struct {
    uint32_t size; /* of what follows */
    uint16_t kind;
    uint16_t depth; /* how many functions of test code are active around the one that is entered or left */
    uint64_t process;
    uint64_t value;
    int64_t time; /* in microseconds since 1970 */
} Event;

typedef struct {
    uint64_t offset; /* in the slice */
    uint64_t count;
} Count;

/* A fact is one of these letters, then text that ends in NUL. */
enum {
    FACT_ARGUMENT = 'a',
    FACT_SETTING = 'e', /* of the environment */
    FACT_FOLDER = 'f',
    FACT_INPUT = 'i', /* standard input is a pipe, if this is empty; or a file, last changed in this second */
    FACT_OUTPUT = 'o',   /* "INODE SIZE" of a file to which it or its parent prints */
    FACT_ANCESTOR = 'p', /* a pid; the facts up to the next are that process's. The parent comes first */
};

/* The fork server. A program started with this variable set to the number of a packet socket stops before any
 * constructor has run. It reads requests: its arguments, each ending in NUL and as many as it was started
 * with, along with three descriptors for the standard streams. To each it answers with the pid_t of a new
 * process, a child of its own parent, that goes on to run the program. */
#define SERVER_VARIABLE "FAULTLINE_SERVER"
#define SERVER_SYMBOL "faultline_serve"

enum { SERVER_REQUEST_LIMIT = 1 << 15 };

/* A cmocka or Unity program runs only the cases whose numbers, from 1, this variable lists between commas. */
#define CASE_VARIABLE "FAULTLINE_CASE"
