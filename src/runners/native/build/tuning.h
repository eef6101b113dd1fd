/* Counters are compiled as atomic, since lost counts would credit lines that never ran. Atomic increments are
 * several times slower, so on x86-64 they are turned into plain ones wherever no second thread can run them,
 * and back where one now can. */
#pragma once

#include "runners/native/build/build.h"

/* Tunes every product, if any has been linked since the last call. */
bool tuning_tune_build(const Build *build, GError **error);

/* For a command that starts programs as soon as it has linked them: has agents/c/compiler.sh call this
 * program after each link, with TUNING_OPTION, the copy's folder and the product. */
char **tuning_add_setting(char **environment);

#define TUNING_OPTION "--tune-counters"

/* Does the work of that call, and returns its exit status. */
int tuning_tune_link(char **arguments);
