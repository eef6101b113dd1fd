/* javac copies a constant such as `static final int MOST = 9` into the code that reads it, so its own line
 * never runs, and a bug in it would never be ranked. That line is therefore credited to each test that runs a
 * line that reads it. */
#pragma once

#include "runners/jvm/sources.h"
#include "runners/runner.h"

typedef struct JvmConstants JvmConstants;

JvmConstants *jvm_constants_new(const RunJob *job, JvmSources *sources);
void jvm_constants_free(JvmConstants *self);

/* Adds to a test's lines those of the constants that they read, directly or through other constants. */
void jvm_constants_credit(JvmConstants *self, TestRecord *record);
