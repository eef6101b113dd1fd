/* Turns pieces of a trace into lines, branches and a stack trace. Each thread needs its own. */
#pragma once

#include "runners/native/gcov/modules.h"
#include "runners/native/trace/trace.h"

typedef struct Counters Counters;

Counters *counters_new(Modules *modules, const Trace *trace);
void counters_free(Counters *self);

/* Adds what ran in the Pieces to `record`. Their starts must be closed, and none may be listed twice. */
void counters_read(Counters *self, const GPtrArray *pieces, TestRecord *record);

/* Adds the stack of the process that crashed or hung in the pieces, if one did. */
void counters_add_frames(Counters *self, const GPtrArray *pieces, TestRecord *record);

/* The function that starts at an address of the process; NULL if it is unknown. */
const Entry *counters_entry(Counters *self, const TracedProcess *process, uint64_t address);

/* The user's file that has the code at an address of the process, or NULL. */
const char *counters_path_at(Counters *self, const TracedProcess *process, uint64_t address);

/* The module of the process's program; NULL if only its libraries are instrumented. */
Module *counters_program(Counters *self, const TracedProcess *process);

/* The Functions of all its modules. */
GPtrArray *counters_functions(Counters *self, const TracedProcess *process);

/* Tells whether a signal is one by which a program crashes. */
bool is_fault(uint32_t signal);
