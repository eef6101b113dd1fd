/* Estimates how likely each change is to have broken one test, so that the likely ones are tried first. */
#pragma once

#include "experiment/changes/hunks.h"
#include "rank/diagnosis.h"

typedef struct {
    const Diagnosis *diagnosis;
    const Test *test;
    GHashTable *files; /* from each file that the test ran to its best line's weight, a double */
    GPtrArray *paths;  /* those files, the most suspicious first */
} Suspicion;

Suspicion *suspicion_new(const Diagnosis *diagnosis, const Test *test);
void suspicion_free(Suspicion *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Suspicion, suspicion_free)

/* Weights are from 0 to 1, and only their ratios matter. A line that the test did not run has 0. */
double suspicion_of_line(const Suspicion *self, const char *path, uint32_t line);
double suspicion_of_hunk(const Suspicion *self, const Hunk *hunk);

/* For a change to a file of which nothing more is known. */
double suspicion_of_file(const Suspicion *self, const char *path);

/* Tells whether a hunk edits the test itself, or what it is given to read. */
bool suspicion_is_own(const Suspicion *self, const Hunk *hunk);

/* Tells whether the test ran a line of the hunk, or one beside a deletion. */
bool suspicion_is_run(const Suspicion *self, const Hunk *hunk);

/* Tells whether the test's lines or its failure point to a hunk that has been weighed. */
bool suspicion_is_founded(const Hunk *hunk);
