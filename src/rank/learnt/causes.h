/* The things that may make a test fail: running a line, or leaving a decision one way. Those that the same
 * failing tests, and equally many passing ones, meet cannot be told apart and are one cause. */
#pragma once

#include "rank/learnt/layout.h"
#include "spectrum/tally.h"

typedef struct {
    double passed; /* the passing tests that meet it, on the scale of the failing sample */
    double prior;
    uint32_t failed;
    uint32_t lines; /* how many elements have it as their own */
    uint32_t exits; /* how many Exits lead to it */
} LikelyCause;

/* How likely a decision is to be at fault for one of its ways out, next to a line for being run. */
#define EXIT_WEIGHT 0.3

/* How many lines' worth of suspects stand behind it. */
static inline double cause_size(const LikelyCause *self) {
    return self->lines + EXIT_WEIGHT * self->exits;
}

/* One way out of a decision. */
typedef struct {
    uint32_t element;
    uint32_t cause;
} Exit;

typedef struct {
    GArray *causes; /* LikelyCause */
    GArray *bits;   /* `words` of uint64_t per cause: the failing tests of the Columns that meet it */
    size_t words;
    uint32_t failing_count, element_count;
    uint32_t *own; /* per element: the cause that is running it, or NO_INDEX */
    GArray *exits; /* Exit */
} Causes;

/* `reporters` is NULL, or marks the elements that only report a failure. */
Causes *causes_new(const Spectrum *spectrum, const Tally *tallies, const Columns *columns,
                   const Layout *layout, const bool *reporters);
void causes_free(Causes *self);

static inline LikelyCause *causes_at(const Causes *self, uint32_t cause) {
    return &g_array_index(self->causes, LikelyCause, cause);
}

static inline const uint64_t *causes_bits(const Causes *self, uint32_t cause) {
    return &g_array_index(self->bits, uint64_t, cause * self->words);
}
