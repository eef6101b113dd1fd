/* A table of attributes, joined to the tests of a run by name. */
#pragma once

#include "base/feedback.h"
#include "spectrum/spectrum.h"
#include "table/table.h"

/* Reads CSV, or ARFF where the file's name says so, into a row per test. The names are in the column that
 * matches the most tests; it is left out, as are columns that restate the verdict. Warns of surplus and
 * missing rows; fails if no row matches a test, or two match one. With `raw`, a column may mix numbers and
 * texts. */
Table *attribute_file_read(const char *path, const Spectrum *spectrum, bool raw, Feedback *feedback,
                           GError **error);
