/* Stored runs as spectra. */
#pragma once

#include "spectrum/spectrum.h"

/* The run's file, where `path` is that file or its folder; else NULL. */
char *store_find(const char *path);

/* Test code and third-party code are left out. Lines and tests that faultline collected are put in order of
 * place and name, so that nothing depends on which thread or shard came first. */
Spectrum *store_load(const char *path, GError **error);

/* Keeps a spectrum as a run: in `folder`, or where that is NULL as the last run of the working directory's
 * store. Returns the run's folder. */
char *store_save_spectrum(const Spectrum *spectrum, const char *folder, GError **error);
