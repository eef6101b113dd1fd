/* Permutation importance, and clusters of the most important features. */
#include "learn/analysis.h"

#include <math.h>
#include <string.h>

#include "base/random.h"
#include "learn/order.h"
#include "learn/scores.h"

static Dataset *model_columns(const Model *model, const Dataset *data) {
    g_autofree uint32_t *columns = model_match_features(model, (const char *const *)data->features, "", NULL);
    return dataset_take_features(data, columns, g_strv_length(model->features));
}

/* The held-out rows, and what the model makes of them before any feature is shuffled. */
typedef struct {
    const Model *model;
    const Matrix *rows; /* scaled, if the model scales */
    const Example *truth;
    GPtrArray *sums; /* a Matrix for each ensemble */
    double merit;
} Baseline;

/* Trees are not run again: a row descends only from where its way meets the shuffled feature. `crossings` has
 * a GArray for each ensemble, or is NULL where `rows` are the baseline's. */
static double merit(const Baseline *base, const Matrix *rows, const GPtrArray *crossings) {
    const Model *model = base->model;
    GPtrArray *sums = model->kind == MODEL_NETWORK ? NULL : g_ptr_array_new();
    for (size_t i = 0; sums && i < base->sums->len; i++) {
        const Matrix *intact = base->sums->pdata[i];
        Matrix *revised = matrix_new(intact->rows, intact->columns);
        memcpy(revised->values, intact->values, intact->rows * intact->columns * sizeof(float));
        if (crossings) {
            ensemble_revise(model->ensembles->pdata[i], crossings->pdata[i], rows, revised);
        }
        g_ptr_array_add(sums, revised);
    }
    g_autoptr(Matrix) outputs = sums ? model_conclude(model, sums) : network_predict(model->network, rows);
    g_autofree Forecast *forecasts = forecast_outputs(model, outputs);
    return scores_merit(base->truth, forecasts, rows->rows, model_outputs(model) == LEVEL_COUNT);
}

static void permute(const Baseline *base, size_t feature, uint64_t seed, Importance *result) {
    size_t size = base->rows->rows;
    g_autofree uint32_t *order = order_identity(size);
    g_autoptr(Matrix) shuffled = matrix_take_rows(base->rows, order, size);
    g_autoptr(GPtrArray) crossings = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    for (size_t i = 0; i < base->sums->len; i++) {
        g_ptr_array_add(crossings,
                        ensemble_find_crossings(base->model->ensembles->pdata[i], base->rows, feature));
    }
    Random random = random_seeded(seed, feature);
    double sum = 0;
    double squares = 0;
    for (int repeat = 0; repeat < ANALYSIS_REPEATS; repeat++) {
        random_shuffle(&random, order, size);
        for (size_t row = 0; row < size; row++) {
            matrix_row(shuffled, row)[feature] = matrix_row(base->rows, order[row])[feature];
        }
        double fall = base->merit - merit(base, shuffled, crossings);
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
    g_autoptr(Matrix) scaled = model_scale(model, test->rows);
    g_autoptr(GPtrArray) sums = g_ptr_array_new_with_free_func((GDestroyNotify)matrix_free);
    Baseline base = {model, scaled ? scaled : test->rows, test->examples, sums};
    for (size_t i = 0; i < model->ensembles->len; i++) {
        g_ptr_array_add(sums, ensemble_predict(model->ensembles->pdata[i], base.rows));
    }
    base.merit = merit(&base, base.rows, NULL);
    gint done = 0;
#pragma omp parallel for schedule(dynamic)
    for (size_t i = 0; i < count; i++) {
        features[i].name = g_strdup(model->features[i]);
        features[i].impurity = impurities ? impurities[i] : NAN;
        features[i].correlation =
            (float)correlation_pearson(matrix_row(columns, i), targets, dataset_size(all));
        if (features[i].impurity != 0) { /* otherwise no tree reads it */
            permute(&base, i, seed, &features[i]);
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
