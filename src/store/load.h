/* Opens a run in whichever format it is. */
#pragma once

#include "spectrum/spectrum.h"

/* `path` is a stored run, GZoltar's output or a TCM file. NULL is the last run of the project around the
 * working directory. */
Spectrum *load_spectrum(const char *path, GError **error);
