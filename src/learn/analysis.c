/* Permutation importance, and clusters of the most important features. */
#include "learn/analysis.h"

#include <math.h>

#include "base/random.h"
#include "learn/order.h"
#include "learn/scores.h"

static Dataset *model_columns(const Model *model, const Dataset *data) {
    g_autofree uint32_t *columns = model_match_features(model, (const char *const *)data->features, "", NULL);
    return dataset_take_features(data, columns, g_strv_length(model->features));
}

static double merit(const Model *model, const Matrix *rows, const Example *truth) {
    g_autofree Forecast *forecasts = forecast_rows(model, rows);
    return scores_merit(truth, forecasts, rows->rows, model_outputs(model) == LEVEL_COUNT);
}

static void permute(const Model *model, const Dataset *test, size_t feature, double intact, uint64_t seed,
                    Importance *result) {
    size_t size = dataset_size(test);
    g_autofree uint32_t *order = order_identity(size);
    g_autoptr(Matrix) shuffled = matrix_take_rows(test->rows, order, size);
    Random random = random_seeded(seed, feature);
    double sum = 0;
    double squares = 0;
    for (int repeat = 0; repeat < ANALYSIS_REPEATS; repeat++) {
        random_shuffle(&random, order, size);
        for (size_t row = 0; row < size; row++) {
            matrix_row(shuffled, row)[feature] = matrix_row(test->rows, order[row])[feature];
        }
        double fall = intact - merit(model, shuffled, test->examples);
        sum += fall;
        squares += fall * fall;
    }
    double mean = sum / ANALYSIS_REPEATS;
    result->permutation = (float)mean;
    result->permutation_sd = (float)sqrt(MAX(squares / ANALYSIS_REPEATS - mean * mean, 0));
}

static Importance *measure_features(const Model *model, const Dataset *test, const Dataset *all,
                                    uint64_t seed, Feedback *feedback) {
    size_t count = test->rows->columns;
    Importance *features = g_new0(Importance, count);
    g_autofree float *impurities = model_split_importance(model);
    g_autofree float *targets = dataset_targets(all);
    g_autoptr(Matrix) columns = matrix_transpose(all->rows);
    double intact = merit(model, test->rows, test->examples);
    gint done = 0;
#pragma omp parallel for schedule(dynamic)
    for (size_t i = 0; i < count; i++) {
        features[i].name = g_strdup(model->features[i]);
        features[i].impurity = impurities ? impurities[i] : NAN;
        features[i].correlation =
            (float)correlation_pearson(matrix_row(columns, i), targets, dataset_size(all));
        if (features[i].impurity != 0) { /* otherwise no tree reads it */
            permute(model, test, i, intact, seed, &features[i]);
        }
        feedback_progress(feedback, "Shuffling features", (size_t)g_atomic_int_add(&done, 1) + 1, count);
    }
    return features;
}

/* Cuts the tree of merges, and numbers the clusters by the rank of their first member. */
static void cut_clusters(FeatureAnalysis *self) {
    g_autofree uint32_t *cluster_of = order_identity(self->leaders);
    for (size_t step = 0; step + ANALYSIS_CLUSTERS < self->leaders; step++) {
        for (size_t i = 0; i < self->leaders; i++) {
            if (cluster_of[i] == self->merges[step].left || cluster_of[i] == self->merges[step].right) {
                cluster_of[i] = (uint32_t)(self->leaders + step);
            }
        }
    }
    unsigned numbers[2 * ANALYSIS_LEADERS] = {0};
    unsigned clusters = 0;
    for (size_t i = 0; i < self->leaders; i++) {
        self->features[i].represents = numbers[cluster_of[i]] == 0;
        if (self->features[i].represents) {
            numbers[cluster_of[i]] = ++clusters;
        }
        self->features[i].cluster = numbers[cluster_of[i]];
    }
}

FeatureAnalysis *feature_analysis_new(const Model *model, const Dataset *unseen, const Dataset *all,
                                      uint64_t seed, Feedback *feedback) {
    g_autoptr(Dataset) test = model_columns(model, unseen);
    g_autoptr(Dataset) everything = model_columns(model, all);
    g_autofree Importance *measured = measure_features(model, test, everything, seed, feedback);

    FeatureAnalysis *self = g_new0(FeatureAnalysis, 1);
    self->count = test->rows->columns;
    self->leaders = MIN(self->count, ANALYSIS_LEADERS);
    g_autofree float *falls = g_new(float, self->count);
    for (size_t i = 0; i < self->count; i++) {
        falls[i] = measured[i].permutation;
    }
    g_autofree uint32_t *order = order_descending(falls, self->count);
    self->features = g_new(Importance, self->count);
    for (size_t i = 0; i < self->count; i++) {
        self->features[i] = measured[order[i]];
    }

    g_autoptr(Matrix) leading = matrix_take_columns(everything->rows, order, self->leaders);
    self->correlations = correlation_matrix(leading);
    self->merges = correlation_cluster(self->correlations);
    cut_clusters(self);
    return self;
}

void feature_analysis_free(FeatureAnalysis *self) {
    if (!self) {
        return;
    }
    for (size_t i = 0; i < self->count; i++) {
        g_free(self->features[i].name);
    }
    g_free(self->features);
    matrix_free(self->correlations);
    g_free(self->merges);
    g_free(self);
}
