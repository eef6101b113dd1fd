/* Adds what an experiment found to a run that is already stored. */
#pragma once

#include "spectrum/spectrum.h"

/* Sets a note in the spectrum, and in the run that it was loaded from. The run is replaced at one stroke, so
 * a kill or a full disk leaves it as it was. The caller holds the store. */
bool store_save_note(Spectrum *spectrum, const char *kind, const char *text, GError **error);
