/* Finds the files to import and reads them, the coverage on every core. */
#pragma once

#include "formats/import/coverage.h"
#include "formats/import/import.h"
#include "formats/import/results.h"

/* Declare as `g_auto(Inputs) inputs = {0}`. */
typedef struct {
    Results *results;
    GPtrArray *coverages; /* Coverage, one per thread */
    GArray *files;        /* private */
} Inputs;

/* A named file must be of a known format; in a named folder, others are passed over. */
bool inputs_read(Inputs *self, const char *const *paths, const char *root, const ImportOptions *options,
                 GError **error);

void inputs_clear(Inputs *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Inputs, inputs_clear)
