/* The metrics of how classes use each other: cohesion, coupling and inheritance. */
#pragma once

#include "metrics/catalog.h"
#include "source/project.h"

/* Adds the measures from MEASURE_LOCM to MEASURE_NOII to `totals`, which has a row for each class of the
 * resolved project. Only measured files count as users of a class. */
void coupling_measure(const SourceProject *project, double (*totals)[CLASS_MEASURES]);

/* Tells whether a method of this name, which may be NULL, is an accessor or a mutator. */
bool coupling_is_accessor(Name name);
