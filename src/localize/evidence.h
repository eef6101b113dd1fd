/* All that a ranking method may draw on. It owns none of it. */
#pragma once

#include "base/feedback.h"
#include "spectrum/sources.h"
#include "spectrum/tally.h"

typedef struct {
    const Spectrum *spectrum;
    const Tally *tallies; /* one per element */
    Sources *sources;
    Feedback *feedback;
} Evidence;
