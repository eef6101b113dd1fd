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
    RunKind kind;
} RankerCase;

/* Keeps `faults`, and turns their elements, which a failing test must run, into rows. */
RankerCase *ranker_case_new(const Evidence *evidence, GArray *faults);
void ranker_case_free(RankerCase *self);

/* `cases` holds at least one RankerCase. The result does not depend on the number of threads. */
Model *ranker_train(const GPtrArray *cases);

/* What each of the case's faults costs under a model that ranker_train made. Free with g_free. */
double *ranker_case_costs(const RankerCase *self, const Model *model);
