/* GZoltar's lists of elements and tests. They only look like CSV: names and stack traces hold bare commas. */
#pragma once

#include "spectrum/spectrum.h"

/* Adds the elements, and returns the element of each column of the matrix, as uint32_t. */
GArray *gzoltar_read_elements(Spectrum *spectrum, const char *path, GError **error);

typedef struct {
    const char *path;
    GArray *tests; /* Test, without its elements */
    GPtrArray *owned;
} GzoltarTests;

GzoltarTests *gzoltar_read_tests(const Spectrum *spectrum, const char *path, GError **error);
void gzoltar_tests_free(GzoltarTests *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(GzoltarTests, gzoltar_tests_free)
