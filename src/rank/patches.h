/* What `faultline suggest` found, as evidence for the ranking: a line at which a small change mends the
 * failing tests is far more often the faulty one. The findings are kept as a note of the run. */
#pragma once

#include "base/json.h"
#include "spectrum/spectrum.h"

#define PATCHES_NOTE "mutants"

/* The most telling change at one line. */
typedef struct {
    uint32_t element;
    bool breaks;   /* a test that passed */
    double mended; /* the share of the failing tests; 0 where no change mended any */
    double weight; /* how like a real fix the change is, from 0 to about 1 */
} LineResponse;

/* By how much the response multiplies the odds that its line is faulty. */
double line_response_gain(const LineResponse *self);

/* The text of the note, for an array of LineResponse and the list of patches that reports are to show. */
char *patches_note(const Spectrum *spectrum, const GArray *responses, json_t *patches);

/* That list, which is empty where the run has no such note. */
json_t *patches_stored(const Spectrum *spectrum);

/* Multiplies each element's odds by its gain. Does nothing where the run has no such note. */
void patches_weigh(const Spectrum *spectrum, double *scores);
