/* What `faultline suggest` does: it ranks the last run, tries small changes at the suspect lines, and stores
 * what that shows with the run. */
#pragma once

#include "experiment/mutants/search.h"
#include "workflow/diagnoser.h"

/* `options` are those of the last run. `spectrum` is set to that run; it is the caller's, and must outlive
 * the result and `diagnoser`. Call process_defer_interruptions first. */
Suggestions *workflow_suggest(const RunOptions *options, SearchLimits limits, Diagnoser *diagnoser,
                              Spectrum **spectrum, GError **error);
