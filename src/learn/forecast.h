/* What a model says of one row's target, whether it regresses or classifies. */
#pragma once

#include "learn/dataset.h"
#include "learn/model.h"

#define FORECAST_CONFIDENCE 0.8

typedef struct {
    float value; /* from 0 to 1, and always within `level` */
    float low;   /* the interval that holds FORECAST_CONFIDENCE of unseen targets; 0 to 1 if not calibrated */
    float high;
    unsigned level;
    float chances[LEVEL_COUNT]; /* of each level; NaN from a plain regression */
} Forecast;

/* Whether the outputs and the calibration of a model from a file are of a kind that can be read here. */
bool forecast_supports(const Model *model);

/* Returns a Forecast for each row, whose columns are the model's features. Free it with g_free. */
Forecast *forecast_rows(const Model *model, const Matrix *rows);

/* Returns the forecasts, without intervals, for what model_predict gave, which it overwrites. */
Forecast *forecast_outputs(const Model *model, Matrix *outputs);

/* Stores with a new model how a value and the chances of the levels make one forecast. */
void forecast_prepare(Model *model);

/* As forecast_rows, for a data set that has the model's features among its own. */
Forecast *forecast_dataset(const Model *model, const Dataset *data);

/* Gives `model` its intervals, from forecasts of `data` by like models that had not seen the rows. */
void forecast_calibrate(Model *model, const Dataset *data, const Forecast *unseen);
