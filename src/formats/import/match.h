/* Pairs each trace with the test result of the same name. Nothing is matched by likeness: a name must be one
 * of the ways in which tools spell that test, and must be no other test's. */
#pragma once

#include "formats/import/coverage.h"
#include "formats/import/results.h"

typedef struct {
    uint32_t result; /* NO_INDEX where there is none */
    char *name;      /* as the coverage spells it */
} Match;

/* A Match for each Trace. Fails where a name fits several tests. */
GArray *match_traces(const Results *results, const GPtrArray *traces, GError **error);
