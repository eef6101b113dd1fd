/* Turns the basic blocks and return addresses of a Rust program into lines of source, by its debug
 * information. */
#pragma once

#include "runners/rust/trace.h"

typedef struct RustProgram RustProgram;

typedef struct {
    const char *path; /* absolute, and interned */
    uint32_t line;
    uint32_t count;
} RustLine;

/* Reads the program that a trace names, and keeps the lines below `project`. Returns NULL if it cannot. */
RustProgram *rust_program_open(const RustTrace *trace, const char *project);
void rust_program_free(RustProgram *self);

/* Appends the RustLines that the thread ran, in the order of their first runs. A line may come many times.
 * If the thread `was_stopped` at its stack, the rest of each block on that stack is left out. */
void rust_program_add_lines(const RustProgram *self, const TracedThread *thread, bool was_stopped,
                            GArray *lines);

/* Appends a RustLine for each frame of the thread's stack that is in the project, innermost first. */
void rust_program_add_frames(const RustProgram *self, const TracedThread *thread, GArray *frames);

/* "_doctest_main_src_lib_rs_12_0", where the program is one doc test and rustdoc has named its function after
 * its file and line; or NULL. */
const char *rust_program_doc_symbol(const RustProgram *self);
