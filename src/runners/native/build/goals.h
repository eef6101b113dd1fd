/* An experiment runs a few tests, so the programs of the other tests need not be built for it. That spares
 * most of the time, and they may not even compile with half of a change undone. */
#pragma once

#include "runners/native/build/build.h"

/* Appends the targets that make `target` but for the build's spared programs. */
void goals_add(const Build *build, const char *target, GStrvBuilder *words);
