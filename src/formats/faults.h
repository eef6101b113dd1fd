/* A list of known faults: rows of "fault,location", where a location is an element's name or its file:line.
 */
#pragma once

#include "base/feedback.h"
#include "spectrum/tally.h"

typedef struct {
    char *name;
    GArray *elements; /* uint32_t; never empty */
} KnownFault;

/* Returns KnownFault, in the order first named. Locations that are not in the run are counted in a warning;
 * it is an error if none is. */
GArray *faults_read(const char *path, const Spectrum *spectrum, Feedback *feedback, GError **error);

/* Drops the locations that no failing test runs, and the faults that this leaves with none. */
void faults_keep_reached(GArray *faults, const Tally *tallies);
