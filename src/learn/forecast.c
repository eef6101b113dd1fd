/* Forecasts and their intervals. Rows with like forecasts make a band, whose interval runs between two
 * quantiles of their true targets; between bands the ends are interpolated. */
#include "learn/forecast.h"

#include <math.h>

#include "learn/order.h"

#define CALIBRATION "calibration"
enum { CENTRE, LOW, HIGH, CALIBRATION_COLUMNS }; /* a row for each band, by rising centre */
enum { MAX_BANDS = 16, MIN_BAND_ROWS = 60 };

bool forecast_supports(const Model *model) {
    const Matrix *bands = model_table(model, CALIBRATION);
    size_t outputs = model_outputs(model);
    return (outputs <= 2 || outputs == LEVEL_COUNT) &&
           (!bands || (bands->rows > 0 && bands->columns == CALIBRATION_COLUMNS));
}

/* The weights that combine the outputs into the target. */
static const float *output_weights(const Model *model) {
    static const float level_centres[LEVEL_COUNT] = {0.1F, 0.3F, 0.5F, 0.7F, 0.9F};
    static const float last_output[] = {0, 1};
    size_t outputs = model_outputs(model);
    return outputs == LEVEL_COUNT ? level_centres : last_output + 2 - outputs;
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

static Forecast read_outputs(const float *outputs, size_t count, const float *weights) {
    Forecast forecast = {.high = 1};
    for (size_t k = 0; k < count; k++) {
        forecast.value += weights[k] * outputs[k];
    }
    for (size_t k = 0; k < LEVEL_COUNT; k++) {
        forecast.chances[k] = count == LEVEL_COUNT ? outputs[k] : NAN;
    }
    if (count == LEVEL_COUNT) {
        float likeliest = (float)floats_argmax(outputs, count);
        forecast.value =
            clamp(forecast.value, likeliest / LEVEL_COUNT + 0.01F, (likeliest + 1) / LEVEL_COUNT);
    }
    /* Rounded as it is printed, so that the level agrees with what the reader sees. */
    forecast.value = roundf(clamp(forecast.value, 0, 1) * 1000) / 1000;
    forecast.level = level_of(forecast.value);
    return forecast;
}

Forecast *forecast_rows(const Model *model, const Matrix *rows) {
    g_autoptr(Matrix) outputs = model_predict(model, rows);
    const Matrix *bands = model_table(model, CALIBRATION);
    Forecast *forecasts = g_new(Forecast, rows->rows + 1);
    for (size_t row = 0; row < rows->rows; row++) {
        forecasts[row] = read_outputs(matrix_row(outputs, row), outputs->columns, output_weights(model));
        if (bands) {
            set_interval(&forecasts[row], bands);
        }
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
