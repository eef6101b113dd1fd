/* The test frameworks whose programs can be split into single cases. */
#pragma once

#include "base/error.h"

/* Patterns are in PCRE's syntax. */
typedef struct {
    const char *symbol;     /* the start of one that its programs have */
    bool lives_in_products; /* so that a program need not be a test for having it */

    const char *list_arguments[2];
    bool lists_on_standard_error, exits_with_count;
    GPtrArray *(*parse_listing)(const char *text);

    const char *forbids_split;    /* a pattern for the arguments that do, or NULL */
    const char *case_settings[4]; /* "NAME=VALUE" for the environment of single cases; NULL ends them */
    const char *case_skipped;     /* a pattern for the output of a single case, or NULL */

    /* Set where the probe picks the cases: a pattern for a case's `name` and `verdict` in the output. */
    const char *verdict_line;
} Framework;

/* The framework that a program has, given `known` from its other symbols. Either may be NULL. */
const Framework *framework_by_symbol(const Framework *known, const char *symbol);
