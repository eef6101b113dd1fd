/* One cause of failure, as a person would look into it. */
#pragma once

#include "rank/cause.h"

typedef struct {
    uint32_t element;
    double probability; /* that this element is the bug; a bug's suspects sum to at most 1 */
} Suspect;

typedef enum { CONFIDENCE_WEAK, CONFIDENCE_FAIR, CONFIDENCE_STRONG } Confidence;

typedef struct {
    GArray *tests;    /* uint32_t: the failing tests that it explains, the best example first */
    GArray *suspects; /* Suspect: the few likeliest, the best first */
    char *condition;  /* "zone = outer and age >= 0: 8 of 8 fail", or NULL */
    Confidence confidence;
    char *caveat;          /* why the evidence is weak, or NULL */
    Cause *cause;          /* what experiments found, or NULL */
    char *history;         /* why its failures are no regression, or NULL */
    bool marks_none;       /* even its best suspect is too unlikely to be marked */
    GArray *values;        /* ValueCondition: the most telling first */
    char *value_condition; /* the first of those as a sentence, or NULL */
} ProbableBug;

/* Frees what a ProbableBug owns. */
void probable_bug_clear(void *pointer);
