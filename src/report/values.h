/* Shows the values that were watched: a bug's conditions, and what its example test had at a line. */
#pragma once

#include "rank/diagnosis.h"

/* "text = "", limit = 3": what one of the bug's tests had just before the element ran. NULL where that is
 * unknown. */
char *report_values_seen(const Diagnosis *diagnosis, const ProbableBug *bug, uint32_t element);

/* "pad(text = "", limit = 3)": how one of its tests called the function of its best condition or suspect; or
 * NULL. */
char *report_call(const Diagnosis *diagnosis, const ProbableBug *bug);

/* The condition on values and that on the tests' own parameters, in one line; NULL where there is neither. */
char *report_conditions(const ProbableBug *bug);

/* A list of {name, function, file, line, condition, failing, passing, failing_seen, passing_seen, expression,
 * seen}. */
json_t *report_values_json(const Diagnosis *diagnosis, const ProbableBug *bug);

/* A list of {file, line, function}, the innermost first. */
json_t *report_stack_json(const Spectrum *spectrum, const Test *test);
