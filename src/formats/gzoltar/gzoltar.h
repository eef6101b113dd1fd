/* GZoltar's text output, of 1.7 and of older versions: a matrix of 0 and 1, and lists of its elements and
 * tests. */
#pragma once

#include "spectrum/spectrum.h"

/* The folder with the matrix, given it, one of its files, or a folder a few levels above that holds only one.
 */
char *gzoltar_find(const char *path);

Spectrum *gzoltar_read(const char *folder, GError **error);
