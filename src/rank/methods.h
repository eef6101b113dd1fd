/* Every way to rank: the formulas, and the methods that need more than a tally. */
#pragma once

#include "rank/evidence.h"
#include "rank/formulas.h"

typedef struct {
    const char *name;
    const char *definition;
    bool needs_attributes;
    double (*formula)(Tally tally);                          /* either this, */
    void (*score)(const Evidence *evidence, double *scores); /* or this, */
    bool (*diagnose)(const Evidence *evidence, double *scores, GArray *bugs, GError **error); /* or this */
} Method;

/* Every Method, the default first. */
GArray *methods_list(void);

/* Fails, naming the choices, if there is no such method. */
bool method_find(const char *name, Method *method, GError **error);

/* A score per element, higher for the more suspicious; free with g_free. A method that can tell the
 * bugs apart appends them to `bugs`, unless that is NULL. */
double *method_score(const Method *method, const Evidence *evidence, GArray *bugs, GError **error);
