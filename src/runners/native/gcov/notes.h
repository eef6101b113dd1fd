/* Reads a .gcno file: the flow graph of each function of one object file, as gcc 8 or later, or clang, wrote
 * it. */
#pragma once

#include "base/error.h"

enum { GCOV_ENTRY_BLOCK, GCOV_EXIT_BLOCK };
#define GCOV_NONE UINT32_MAX

typedef struct {
    uint32_t from, to;
    uint32_t counter; /* its index among the function's counters; GCOV_NONE if it follows from the others */
    bool fake;        /* stands for a call that does not return */
} GcovArc;

/* A line with code in one block. A line may be in several blocks. */
typedef struct {
    const char *file; /* as given to the compiler; equal names in one GcovNotes share a pointer */
    uint32_t line;
    uint32_t block;
} GcovLine;

/* An arc without a counter, which is known once all other arcs of `block` are. */
typedef struct {
    uint32_t arc, block;
} GcovStep;

typedef struct {
    const char *name; /* the linker's */
    uint32_t ident;
    bool artificial;   /* written by the compiler */
    bool counts_early; /* clang counts a block's only way out on entering the block */
    GcovArc *arcs;     /* those from one block are adjacent */
    GcovLine *lines;   /* likewise, and in the order of the block's code */
    GcovStep *steps;   /* in the order in which they can be solved */
    uint32_t block_count, arc_count, line_count, step_count, counter_count;
} GcovFunction;

typedef struct {
    uint32_t stamp;     /* changes with each compilation */
    const char *folder; /* where the compiler ran; NULL with clang and gcc 8, which do not say */
    GArray *functions;  /* GcovFunction */
    GStringChunk *strings;
} GcovNotes;

/* `path` is for messages. */
GcovNotes *gcov_notes_parse(const void *bytes, size_t size, const char *path, GError **error);
GcovNotes *gcov_notes_read(const char *path, GError **error);
void gcov_notes_free(GcovNotes *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(GcovNotes, gcov_notes_free)
