/* Learns the ranker's model from runs whose faults are known. */
#pragma once

#include "formats/faults.h"
#include "rank/learnt/experts.h"

typedef struct {
    GStrv names;
    Matrix *rows;   /* the features of each element that a failing test runs */
    float *priors;  /* per row */
    GArray *faults; /* KnownFault, with rows in place of elements */
    double weight;  /* of the case in the loss; 1 at first */
    bool is_real;   /* its bugs were not seeded; false at first */
    Expert kind;    /* its first expert */
    bool was_watched;
} RankerCase;

/* Keeps `faults`, and turns their elements, which a failing test must run, into rows. For refining, the
 * priors are the verdict of the built-in model's first expert. */
RankerCase *ranker_case_new(const Evidence *evidence, GArray *faults, bool is_for_refining);
void ranker_case_free(RankerCase *self);

/* `cases` holds at least one RankerCase. The result does not depend on the number of threads. */
Model *ranker_train(const GPtrArray *cases);

/* The same for cases that were made for refining: the built-in model with new refining experts. */
Model *ranker_refine(const GPtrArray *cases);

/* What each of the case's faults costs under a model that one of those two made. Free with g_free. */
double *ranker_case_costs(const RankerCase *self, const Model *model);
