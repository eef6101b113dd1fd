/* Writes a spectrum for other tools. Skipped and flaky tests are left out, since no format can mark them. */
#pragma once

#include <stdio.h>

#include "spectrum/spectrum.h"
#include "table/table.h"

enum { EXPORT_MAX_FILES = 3 };

/* Writes one file. `attributes` has a row per test, or is NULL unless the format asks for it. */
typedef void ExportWriter(FILE *file, const Spectrum *spectrum, const Table *attributes);

typedef struct {
    const char *name;
    bool needs_attributes;
    struct {
        const char *name; /* in the folder; NULL in a format of one file */
        ExportWriter *write;
    } files[EXPORT_MAX_FILES];
} ExportFormat;

/* Returns NULL and sets `error`, naming the choices, if there is no such format. */
const ExportFormat *export_find(const char *name, GError **error);

/* `path` is a file or, for a format of several, their folder. No existing file is replaced, and none is left
 * half written. */
bool export_save(const ExportFormat *format, const Spectrum *spectrum, const Table *attributes,
                 const char *path, GError **error);

/* For the writers: `text` with spaces for line ends and other control characters. */
char *export_one_line(const char *text);

/* The writers, in export_gzoltar.c and export_sparse.c. */
ExportWriter gzoltar_write_matrix, gzoltar_write_elements, gzoltar_write_tests, tcm_write,
    arff_write_coverage, arff_write_attributes;
