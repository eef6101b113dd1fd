/* Boosts trees that correct the prior, so that few innocent lines stand above each fault. */
#pragma once

#include "rank/train/training.h"

typedef struct {
    double (*weigh)(const RankerCase *example); /* 0 leaves the case out */
    unsigned rounds, leaves;
    float feature_fraction;
    float softmax_part; /* of the loss; the rest counts the lines read */
    bool is_cautious;   /* each leaf needs more cases behind it, and each feature has few thresholds */
} Course;

/* `hidden` is NULL, or marks the features that the trees may not use. Returns NULL where the course leaves
 * out every case. */
Ensemble *boost_ranking(const GPtrArray *cases, const Course *course, const bool *hidden);
