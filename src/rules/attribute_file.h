/* A table of attributes, joined to the tests of a run by name. */
#pragma once

#include "base/feedback.h"
#include "spectrum/spectrum.h"
#include "table/sheet.h"

/* One of `sheet` and `arff` is set. */
typedef struct {
    char *path;
    Sheet *sheet;
    Table *arff;
} AttributeFile;

/* Reads CSV, or ARFF where the file's name says so. */
AttributeFile *attribute_file_read(const char *path, GError **error);
void attribute_file_free(AttributeFile *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(AttributeFile, attribute_file_free)

/* Gives a row per test. The names are in the column that matches the most tests; it is left out, as are
 * columns that restate the verdict. Warns of surplus and missing rows; fails if no row matches a test, or two
 * match one. With `raw`, a column may mix numbers and texts. */
Table *attribute_file_join(const AttributeFile *self, const Spectrum *spectrum, bool raw, Feedback *feedback,
                           GError **error);
