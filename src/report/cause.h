/* Shows the cause that experiments found for a probable bug. */
#pragma once

#include "base/json.h"
#include "rank/probable_bug.h"
#include "report/output.h"

/* For a bug's heading: "cause confirmed", or "strong evidence" and the like. */
const char *report_bug_standing(const ProbableBug *bug);

/* Tells whether the cause's diff already shows all that the list of suspects would. */
bool report_cause_is_enough(const ProbableBug *bug);

/* The cause, its diff and its proof for a terminal; or why the failure is no regression; or nothing. */
void report_cause_text(const Output *out, const ProbableBug *bug);

/* The same without the diff, as sentences on one line; "" where there is nothing to say. */
char *report_cause_sentences(const ProbableBug *bug);

/* The head of the cause's diff, short enough to read in a summary; NULL where there is none. */
char *report_cause_diff(const ProbableBug *bug);

/* Null, or {kind, confirmed, file, line, commit, test, title, proof, diff, command}. */
json_t *report_cause_json(const ProbableBug *bug);
