/* A spectrum turned on its side: for each element or branch, the tests that run it, as bits.
 * Of a very large spectrum it holds a seeded sample of the tests. */
#pragma once

#include "spectrum/spectrum.h"

typedef struct {
    uint32_t *failing; /* the test behind each failing bit, in a seeded random order */
    GArray *passing;   /* likewise, as uint32_t */
    uint32_t failing_count;
    double passing_weight;       /* what one passing bit counts for, so that both samples are on one scale */
    size_t failing_words, words; /* a column has the failing tests' words first */
    uint64_t *elements, *branches;
} Columns;

Columns *columns_new(const Spectrum *spectrum);
void columns_free(Columns *self);

static inline const uint64_t *columns_element(const Columns *self, uint32_t element) {
    return self->elements + element * self->words;
}

static inline const uint64_t *columns_branch(const Columns *self, uint32_t branch) {
    return self->branches + branch * self->words;
}
