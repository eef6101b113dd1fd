/* Joins other tools' per-test coverage and test results into a spectrum. */
#pragma once

#include "base/feedback.h"
#include "spectrum/spectrum.h"

/* All may be left unset. */
typedef struct {
    const char *root;                            /* of the project; by default the working directory */
    const char *const *include, *const *exclude; /* as for scope_role */
    bool trusts_contexts;
    Feedback *feedback;
} ImportOptions;

/* `paths` are files and folders, and end in NULL. Warns of coverage without a result, which is left out, and
 * of results without coverage, which count as tests that ran nothing. */
Spectrum *import_spectrum(const char *const *paths, const ImportOptions *options, GError **error);
