/* What a run comes to: a ranking, and the probable bugs that explain its failures. */
#pragma once

#include "localize/evidence.h"
#include "localize/methods.h"
#include "localize/ranking.h"

typedef struct {
    uint32_t element;
    double probability; /* that this element is the bug; a bug's suspects sum to at most 1 */
} Suspect;

typedef enum { CONFIDENCE_WEAK, CONFIDENCE_FAIR, CONFIDENCE_STRONG } Confidence;

typedef struct {
    GArray *tests;    /* uint32_t: the failing tests that it explains, the simplest first */
    GArray *suspects; /* Suspect: the few likeliest, the best first */
    char *condition;  /* "zone = outer and age >= 0: 8 of 8 fail", or NULL */
    Confidence confidence;
    char *caveat; /* why the evidence is weak, or NULL */
} ProbableBug;

typedef struct {
    Evidence evidence;
    const char *method;
    double *scores; /* one per element */
    Ranking *ranking;
    GArray *bugs;        /* ProbableBug, the best supported first; empty unless the method is "auto" */
    GArray *unexplained; /* uint32_t: failing tests that ran no element */
} Diagnosis;

/* What `evidence` points to must outlive the diagnosis. Fails where no test fails. */
Diagnosis *diagnosis_new(const Evidence *evidence, const Method *method, Granularity granularity,
                         GError **error);
void diagnosis_free(Diagnosis *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Diagnosis, diagnosis_free)
