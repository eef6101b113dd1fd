/* One object file: its functions' flow graphs, with the catalog's id for each line and branch. */
#pragma once

#include "runners/native/build/build.h"
#include "runners/native/gcov/notes.h"

/* A line of a macro, which runs with one of a function's lines. */
typedef struct {
    uint32_t line; /* among the graph's */
    uint32_t id;
} MacroUse;

typedef struct {
    const GcovFunction *graph;
    const char *path;     /* the user's file in which it starts */
    uint32_t line;        /* and the line */
    uint32_t *line_ids;   /* for each of the graph's lines, or HIT_IGNORED */
    uint32_t *leaders;    /* likewise: the first of the graph's lines that has the same id */
    uint32_t *branch_ids; /* for each arc, or HIT_IGNORED */
    GArray *macro_uses;   /* or NULL */
} Function;

typedef struct Unit Unit;

/* Declares the lines and branches of the notes, and takes the notes over. `folders` lists where the compiler
 * may have run, likeliest first. */
Unit *unit_new(GcovNotes *notes, GPtrArray *folders, const Build *build);
void unit_free(Unit *self);

/* NULL if there is no such function, or none of its lines is the project's. */
const Function *unit_function(const Unit *self, uint32_t ident);
