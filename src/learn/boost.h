/* Gradient boosting of histogram trees, on any loss that can state its first two derivatives. */
#pragma once

#include "learn/ensemble.h"

typedef struct {
    size_t outputs; /* scores for each row: 1 for regression and ranking, or one for each class */
    /* Writes the loss's gradient and hessian (>= 0) at `scores`. All three hold rows x outputs, row-major.
     * It sees every row at once, so the loss may be over lists of rows. */
    void (*derive)(const void *data, const float *scores, float *gradients, float *hessians);
    const void *data;
    float start; /* the score of every row before the first tree */
} Objective;

typedef struct {
    unsigned rounds;
    float rate;
    unsigned leaves;        /* at least 2 */
    unsigned depth;         /* 0 is no limit */
    unsigned min_leaf;      /* rows; at least 1 */
    float min_hessian;      /* of a leaf */
    float l2;               /* penalty on the leaf values */
    float row_fraction;     /* drawn anew for each round */
    float feature_fraction; /* drawn anew for each tree */
    unsigned bins;          /* 2 to 255 */
    const int8_t
        *monotone; /* NULL, or for each feature: 1 if the score may only rise with it, -1 fall, 0 free */
    uint64_t seed;
} BoostOptions;

/* 100 rounds at rate 0.1, 31 leaves of at least 20 rows, every row and feature. */
BoostOptions boost_defaults(void);

/* Returns trees whose sums (ensemble_predict) are the scores. The result does not depend on the thread count.
 */
Ensemble *boost_train(const Matrix *rows, const Objective *objective, const BoostOptions *options);
