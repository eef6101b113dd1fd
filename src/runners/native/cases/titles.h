/* What the C++ test frameworks call their cases, and the parameters that the cases have. */
#pragma once

#include "runners/native/cases/case.h"

/* Gives the case of a framework, whose function is `entry`, its name and title, and a template's type as its
 * parameter. Returns whether it is marked as one that may fail. */
bool case_take_title(const Observer *observer, Case *self, const Entry *entry);

/* Adds, as skipped, the Boost.Test cases that the start's program has and did not run. */
void cases_add_unrun(const Observer *observer, const Start *start, GPtrArray *cases);

/* GoogleTest tells parameters only in its list of cases. Returns their lists, by title. */
GHashTable *googletest_parse_listing(const char *text);

/* The argument that has a framework's program run only this case, or NULL. */
char *case_selector(const Case *self);
