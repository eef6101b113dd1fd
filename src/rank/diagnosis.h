/* What a run comes to: a ranking, and the probable bugs that explain its failures. */
#pragma once

#include "rank/evidence.h"
#include "rank/methods.h"
#include "rank/probable_bug.h"
#include "rank/ranking.h"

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
