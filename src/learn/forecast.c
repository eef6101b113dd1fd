/* Forecasts and their intervals. Rows with like forecasts make a band, whose interval runs between two
 * quantiles of their true targets; between bands the ends are interpolated. */
#include "learn/forecast.h"

#include <math.h>

#include "learn/objectives.h"
#include "learn/order.h"

#define CALIBRATION "calibration"
enum { CENTRE, LOW, HIGH, CALIBRATION_COLUMNS }; /* a row for each band, by rising centre */

/* How much `settle` cares for the squared error against the level. On SF110, 10 gets 2 points more of the
 * levels right than 100 does, and loses 0.013 of R2. A model keeps the weight that it was evaluated with. */
#define ERROR_WEIGHT "error-weight"
enum { USUAL_ERROR_WEIGHT = 100, UNSTATED_ERROR_WEIGHT = 10 };

enum { MAX_BANDS = 16, MIN_BAND_ROWS = 60 };

bool forecast_supports(const Model *model) {
    const Matrix *bands = model_table(model, CALIBRATION);
    size_t outputs = model_outputs(model);
    return (outputs <= 2 || outputs == LEVEL_COUNT || outputs == JOINT_OUTPUTS) &&
           (!bands || (bands->rows > 0 && bands->columns == CALIBRATION_COLUMNS));
}

/* NaN becomes `low`. */
static float clamp(float value, float low, float high) {
    return fminf(fmaxf(value, low), high);
}

static void set_interval(Forecast *forecast, const Matrix *bands) {
    size_t next = 0;
    while (next + 1 < bands->rows && matrix_row(bands, next)[CENTRE] < forecast->value) {
        next++;
    }
    const float *above = matrix_row(bands, next);
    const float *below = matrix_row(bands, next > 0 ? next - 1 : 0);
    float along = clamp((forecast->value - below[CENTRE]) / (above[CENTRE] - below[CENTRE] + 1e-9F), 0, 1);
    forecast->low = clamp(below[LOW] + along * (above[LOW] - below[LOW]), 0, forecast->value);
    forecast->high = clamp(below[HIGH] + along * (above[HIGH] - below[HIGH]), forecast->value, 1);
}

/* The value nearest to `value` that is of `level`. */
static float within_level(float value, size_t level) {
    return clamp(value, level ? (float)level / LEVEL_COUNT + 0.001F : 0, (float)(level + 1) / LEVEL_COUNT);
}

/* Targets gather at both ends, so their expected value often lies in a level that is not the likeliest. This
 * moves it into a likelier one where the gain in chance outweighs the squared error that the move adds. */
static float settle(float expected, const float *chances, float error_weight) {
    float merits[LEVEL_COUNT];
    for (size_t level = 0; level < LEVEL_COUNT; level++) {
        float move = within_level(expected, level) - expected;
        merits[level] = chances[level] - error_weight * move * move;
    }
    return within_level(expected, floats_argmax(merits, LEVEL_COUNT));
}

static float classifier_value(const float *chances) {
    float expected = 0;
    for (size_t level = 0; level < LEVEL_COUNT; level++) {
        expected += chances[level] * ((float)level + 0.5F) / LEVEL_COUNT;
    }
    return within_level(expected, floats_argmax(chances, LEVEL_COUNT));
}

static Forecast read_outputs(float *outputs, size_t count, float error_weight) {
    Forecast forecast = {.high = 1};
    if (count == JOINT_OUTPUTS) {
        objective_joint_read(outputs);
        forecast.value = settle(outputs[LEVEL_COUNT], outputs, error_weight);
    } else {
        forecast.value = count == LEVEL_COUNT ? classifier_value(outputs) : outputs[count - 1];
    }
    for (size_t k = 0; k < LEVEL_COUNT; k++) {
        forecast.chances[k] = count >= LEVEL_COUNT ? outputs[k] : NAN;
    }
    /* Rounded as it is printed, so that the level agrees with what the reader sees. */
    forecast.value = roundf(clamp(forecast.value, 0, 1) * 1000) / 1000;
    forecast.level = level_of(forecast.value);
    return forecast;
}

void forecast_prepare(Model *model) {
    Matrix *weight = matrix_new(1, 1);
    weight->values[0] = USUAL_ERROR_WEIGHT;
    model_set_table(model, ERROR_WEIGHT, weight);
}

Forecast *forecast_outputs(const Model *model, Matrix *outputs) {
    const Matrix *stored = model_table(model, ERROR_WEIGHT);
    float error_weight =
        stored && stored->rows && stored->columns ? stored->values[0] : UNSTATED_ERROR_WEIGHT;
    Forecast *forecasts = g_new(Forecast, outputs->rows + 1);
    for (size_t row = 0; row < outputs->rows; row++) {
        forecasts[row] = read_outputs(matrix_row(outputs, row), outputs->columns, error_weight);
    }
    return forecasts;
}

Forecast *forecast_rows(const Model *model, const Matrix *rows) {
    g_autoptr(Matrix) outputs = model_predict(model, rows);
    const Matrix *bands = model_table(model, CALIBRATION);
    Forecast *forecasts = forecast_outputs(model, outputs);
    for (size_t row = 0; bands && row < rows->rows; row++) {
        set_interval(&forecasts[row], bands);
    }
    return forecasts;
}

Forecast *forecast_dataset(const Model *model, const Dataset *data) {
    g_autofree uint32_t *columns = model_match_features(model, (const char *const *)data->features, "", NULL);
    g_autoptr(Matrix) rows = matrix_take_columns(data->rows, columns, g_strv_length(model->features));
    return forecast_rows(model, rows);
}

/* Returns bands that each leave out the share `tail` of their targets at both ends. */
static Matrix *make_bands(const Dataset *data, const Forecast *unseen, const uint32_t *by_value, float tail) {
    size_t size = dataset_size(data);
    Matrix *bands = matrix_new(CLAMP(size / MIN_BAND_ROWS, 1, MAX_BANDS), CALIBRATION_COLUMNS);
    g_autofree float *targets = g_new(float, size);
    for (size_t band = 0; band < bands->rows; band++) {
        size_t first = band * size / bands->rows;
        size_t count = (band + 1) * size / bands->rows - first;
        for (size_t i = 0; i < count; i++) {
            targets[i] = data->examples[by_value[first + i]].target;
        }
        g_autofree uint32_t *order = order_ascending(targets, count);
        size_t left_out = (size_t)(tail * (float)count);
        matrix_row(bands, band)[CENTRE] = unseen[by_value[first + count / 2]].value;
        matrix_row(bands, band)[LOW] = targets[order[left_out]];
        matrix_row(bands, band)[HIGH] = targets[order[count - 1 - left_out]];
    }
    return bands;
}

static double share_held(const Dataset *data, const Forecast *unseen, const Matrix *bands) {
    size_t held = 0;
    for (size_t row = 0; row < dataset_size(data); row++) {
        Forecast forecast = unseen[row];
        set_interval(&forecast, bands);
        held += forecast.low <= data->examples[row].target && data->examples[row].target <= forecast.high;
    }
    return (double)held / (double)dataset_size(data);
}

void forecast_calibrate(Model *model, const Dataset *data, const Forecast *unseen) {
    g_autofree float *values = g_new(float, dataset_size(data));
    for (size_t row = 0; row < dataset_size(data); row++) {
        values[row] = unseen[row].value;
    }
    g_autofree uint32_t *by_value = order_ascending(values, dataset_size(data));
    /* Many targets are exactly 0 or 1, so the tails that give the right share are found by bisection. */
    float enough = 0;
    float too_much = 0.5F;
    for (int step = 0; step < 10; step++) {
        float tail = (enough + too_much) / 2;
        g_autoptr(Matrix) bands = make_bands(data, unseen, by_value, tail);
        *(share_held(data, unseen, bands) >= FORECAST_CONFIDENCE ? &enough : &too_much) = tail;
    }
    model_set_table(model, CALIBRATION, make_bands(data, unseen, by_value, enough));
}
