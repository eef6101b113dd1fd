/* How well forecasts match the truth. */
#pragma once

#include "learn/forecast.h"

/* A figure that is undefined for the data, such as R2 where every target is the same, is NaN. */
typedef struct {
    size_t count;
    size_t confusion[LEVEL_COUNT][LEVEL_COUNT]; /* [true level][forecast level] */
    double accuracy;
    double balanced_accuracy; /* the mean recall of the levels that occur */
    double macro_f1;
    double macro_auc; /* each level against the rest; NaN without chances */
    double mae;
    double r2;
    double spearman;
    double interval_share; /* of the targets that lie in their interval */
    double interval_width;
} Scores;

Scores scores_measure(const Example *truth, const Forecast *forecasts, size_t count);

/* What a search maximises: balanced accuracy for a classifier, as in the paper, or else the negated MAE. */
double scores_merit(const Example *truth, const Forecast *forecasts, size_t count, bool classify);
