/* The shape of the program as far as coverage shows it, with no source: a line that every test of a later
 * line runs, and some others too, is the decision that controls it. */
#pragma once

#include "spectrum/columns.h"

typedef struct {
    uint32_t previous, next; /* its neighbours in its routine, or NO_INDEX */
    uint32_t controller;     /* the decision that it depends on, or NO_INDEX */
    uint32_t depth;          /* how many decisions enclose it */
    uint32_t routine;        /* its function, or the stretch of lines that behaves as one */
    uint32_t file;
    bool opens_arm; /* it is the first line under its controller that these very tests run */
} Position;

typedef struct {
    uint32_t *order;     /* the elements by file, function and line */
    Position *positions; /* one per element */
    uint32_t routine_count, file_count;
} Layout;

Layout *layout_new(const Spectrum *spectrum, const Columns *columns);
void layout_free(Layout *self);
