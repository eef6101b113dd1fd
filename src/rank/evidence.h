/* All that a ranking method may draw on. It owns none of it. */
#pragma once

#include "base/feedback.h"
#include "rules/rules.h"
#include "spectrum/sources.h"
#include "spectrum/tally.h"

typedef struct {
    const Spectrum *spectrum;
    const Tally *tallies; /* one per element */
    Sources *sources;
    Feedback *feedback;
    const char *model_path;       /* NULL for the built-in ranking model */
    const Attributes *attributes; /* NULL unless the method needs them; they may have no columns */
    RuleOptions rules;
} Evidence;
