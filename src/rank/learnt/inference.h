/* Infers the few causes that together explain the failures. Each makes a test that meets it fail with a
 * probability of its own, independently of the others (a noisy OR). */
#pragma once

#include "rank/learnt/causes.h"

enum { INFERENCE_MAX_FAULTS = 24 };

typedef struct {
    uint32_t cause;
    double failure_rate;
    double failures; /* how many of the failing tests it accounts for, shared ones in part */
    /* Per cause: the log-likelihood that it would add in this fault's place, the others being as they are. */
    float *gains;
    uint64_t *tests; /* the failing tests that it is the likeliest reason for, as bits */
} Fault;

typedef struct {
    Fault faults[INFERENCE_MAX_FAULTS];
    uint32_t count;
} Inference;

Inference *inference_new(const Causes *causes);
void inference_free(Inference *self);
