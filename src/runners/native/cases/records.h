/* Turns cases into the records that a sink takes. */
#pragma once

#include "runners/native/cases/case.h"

/* The record of `part`, which is `test` or one of its cases. Only a run that is recorded needs the details:
 * lines, branches and a command to run it again. */
TestRecord *case_record(const Observer *observer, const Case *test, const Case *part, bool has_details);

/* Marks as test code the file of each test program's `main`, wherever it is kept and whatever it is called.
 */
void case_mark_test_code(const Observer *observer, const Case *test);

/* Gives GoogleTest's cases their parameters, for which their program is asked to list them. */
void cases_ask_for_parameters(const Build *build, GPtrArray *cases);
