/* The words for a finding. */
#pragma once

#include "testability/findings/review.h"

/* "clock", "collaborator", "constructor" and so on. */
const char *finding_topic(const Finding *self);

/* Returns what it is about, such as "LocalDate.now()". Two findings in a class with one subject have one
 * cause. */
char *finding_subject(const Finding *self);

/* Returns a phrase such as "reads the clock through LocalDate.now() in tax()". */
char *finding_describe(const Finding *self);

/* Returns a sentence that says what to change. */
const char *finding_remedy(const Finding *self);
