/* All that a ranking method may draw on. */
#pragma once

#include "base/feedback.h"
#include "rank/observations.h"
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
    Observations *observations; /* NULL unless values were watched */
} Evidence;

/* Counts the tests of each element, and gets ready to read the sources below `source_root`, or the run's own
 * root where that is NULL. The evidence owns its tallies, sources, attributes and observations; a copy by
 * value owns nothing. */
Evidence *evidence_new(const Spectrum *spectrum, const char *source_root, Feedback *feedback);
void evidence_free(Evidence *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Evidence, evidence_free)

/* Gathers the attributes of the tests, unless it has them. */
bool evidence_add_attributes(Evidence *self, AttributeSources *sources, GError **error);
