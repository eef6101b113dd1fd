/* Turns a function's counters into how often each arc and line ran.
 *
 * Only some arcs have counters; the rest follow because whatever enters a block leaves it. That is false of
 * the block in which a crash or a time-out stopped the function, and gcov then credits lines that never ran.
 * So we take each frame of the last stack as one more way out of its block. */
#pragma once

#include "runners/native/gcov/notes.h"

/* Where activations of the function stood when the process ended. */
typedef struct {
    const char *file; /* only the base name is compared */
    uint32_t line;
    uint32_t reached; /* the last line of a statement that spans lines and has run up to here; else `line` */
    uint32_t repeats;
    bool anywhere;      /* stopped from outside, so perhaps between a jump and its counter */
    const bool *passed; /* for each counter, whether its code lies before the stop; NULL if that is unknown */
} GcovStop;

/* Working memory, for any number of functions in turn. After gcov_flow_solve, `arcs` and `lines` hold a count
 * for each of the function's arcs and lines. A count that is not above 0 means "never". */
typedef struct {
    int64_t *arcs, *lines;

    /* Set this where the counters hold only a part of a process. Functions may then have begun before it or
     * ended after it, so counts that do not balance are no sign of a stop. */
    bool is_part;

    /* Private. */
    int64_t *blocks;
    bool *reached;
    size_t capacity;
} GcovFlow;

void gcov_flow_clear(GcovFlow *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(GcovFlow, gcov_flow_clear)

void gcov_flow_solve(GcovFlow *self, const GcovFunction *function, const uint64_t *counters,
                     const GcovStop *stops, size_t stop_count);

/* Tells whether the function has code on the stop's line. */
bool gcov_function_has(const GcovFunction *function, const GcovStop *stop);
