/* Gives each test the lines that ran once, before it, on behalf of every test that uses their result:
 * constants, decorators, defaults and memoised functions. Without them a bug there could not be ranked. */
#pragma once

#include "runners/runner.h"

typedef struct SharedWork SharedWork;

SharedWork *shared_work_new(const RunJob *job);
void shared_work_free(SharedWork *self);

/* Takes the lines, as Hit, that ran outside any test. */
void shared_work_note_outside(SharedWork *self, const GArray *hits);

/* Takes the tests in the order in which they ended. */
void shared_work_credit(SharedWork *self, TestRecord *record);
