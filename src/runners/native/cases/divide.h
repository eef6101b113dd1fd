/* The ways of dividing a test into cases. Each returns a list of Cases that are named within the test, or
 * NULL if it finds none. */
#pragma once

#include "runners/native/cases/case.h"

/* Divides a test by all the ways below, as far as they go. Returns at least one case, with full names. */
GPtrArray *divide_test(const Observer *observer, const Case *test);

/* Divides a script or a Make recipe: by the verdicts that it prints, or else by the programs that it starts.
 * The verdicts agree with the whole's. With `is_suite`, however few there are. */
GPtrArray *divide_by_starts(const Observer *observer, const Case *whole, bool is_suite);

/* Divides one start by the verdicts that it prints. */
GPtrArray *divide_by_lines(const Observer *observer, const Case *whole);

/* Divides one start by the functions of test code that it calls. */
GPtrArray *divide_by_calls(const Observer *observer, const Case *whole);

/* What the start printed in its pieces from `first` up to `end`, made plain. */
char *start_text(const Start *start, unsigned first, unsigned end);

/* How many lines of ranked code the pieces ran. */
unsigned count_source_lines(const Observer *observer, const GPtrArray *pieces);

/* A failing check may be about a state that earlier checks have made. If `failure`, which begins at the piece
 * `first` of its start, ran little by itself, gives it earlier pieces too, back to `scope` at most. */
void case_add_context(const Observer *observer, Case *failure, unsigned scope, unsigned first);

/* Tells whether a function is named as test functions are. */
bool is_named_like_test(const char *name);
