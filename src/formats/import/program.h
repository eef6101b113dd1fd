/* Turns the places that coverage files name into the elements and branches of a spectrum, in order of path
 * and line, and leaves out those that are not the project's own source. */
#pragma once

#include "formats/import/coverage.h"
#include "formats/import/import.h"

/* For each Coverage, an array that gives each of its places an element, or a branch if it is one, or
 * NO_INDEX.
 */
GPtrArray *program_build(Spectrum *spectrum, const GPtrArray *coverages, const ImportOptions *options);
