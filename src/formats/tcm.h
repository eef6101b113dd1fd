/* The TCM format: sections #tests, #uuts and #matrix, the last with a row of "index count" pairs per test. */
#pragma once

#include "spectrum/spectrum.h"

/* Any path that is no folder may be TCM; tcm_read tells. */
char *tcm_find(const char *path);

Spectrum *tcm_read(const char *path, GError **error);
