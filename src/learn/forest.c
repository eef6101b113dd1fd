/* Bagging and AdaBoost. Each tree has its own random stream, and trees are joined in order. */
#include "learn/forest.h"

#include <math.h>

static float *starting_weights(const Matrix *targets, bool balanced) {
    float class_sizes[PURITY_MAX_CLASSES] = {0};
    for (size_t row = 0; row < targets->rows; row++) {
        class_sizes[floats_argmax(matrix_row(targets, row), targets->columns)]++;
    }
    float *weights = g_new(float, targets->rows);
    for (size_t row = 0; row < targets->rows; row++) {
        weights[row] =
            balanced ? 1 / class_sizes[floats_argmax(matrix_row(targets, row), targets->columns)] : 1;
    }
    return weights;
}

static Ensemble *grow_member(const Bins *bins, const Matrix *targets, const float *weights,
                             const ForestOptions *options, uint64_t stream) {
    Random random = random_seeded(options->seed, stream);
    g_autofree float *sampled = options->bootstrap ? g_new0(float, bins->rows) : NULL;
    for (size_t i = 0; sampled && i < bins->rows; i++) {
        uint32_t row = random_below(&random, (uint32_t)bins->rows);
        sampled[row] += weights[row];
    }
    return purity_grow_tree(bins, targets, sampled ? sampled : weights, &options->tree, &random);
}

static Ensemble *grow_forest(const Bins *bins, const Matrix *targets, const float *weights,
                             const ForestOptions *options, uint64_t round) {
    g_autofree Ensemble **trees = g_new(Ensemble *, options->trees);
#pragma omp parallel for schedule(dynamic) if (options->trees > 1)
    for (size_t i = 0; i < options->trees; i++) {
        trees[i] = grow_member(bins, targets, weights, options, round * options->trees + i);
    }
    Ensemble *forest = ensemble_new(bins->columns, targets->columns, targets->columns);
    for (size_t i = 0; i < options->trees; i++) {
        ensemble_append(forest, trees[i], 1 / (float)options->trees);
        ensemble_free(trees[i]);
    }
    return forest;
}

Ensemble *forest_train(const Matrix *rows, const Matrix *targets, const ForestOptions *options) {
    g_autoptr(Bins) bins = bins_new(rows, BIN_LIMIT - 1);
    g_autofree float *weights = starting_weights(targets, options->balanced);
    return grow_forest(bins, targets, weights, options, 0);
}

/* Marks the rows that `forest` gets wrong, and returns their share of the weight. */
static double find_mistakes(const Ensemble *forest, const Matrix *rows, const Matrix *targets,
                            const float *weights, bool *wrong) {
    g_autoptr(Matrix) predicted = ensemble_predict(forest, rows);
    double mistaken = 0;
    double total = 0;
    for (size_t row = 0; row < rows->rows; row++) {
        wrong[row] = floats_argmax(matrix_row(predicted, row), targets->columns) !=
                     floats_argmax(matrix_row(targets, row), targets->columns);
        mistaken += wrong[row] ? weights[row] : 0;
        total += weights[row];
    }
    return mistaken / total;
}

void forest_adaboost(const Matrix *rows, const Matrix *targets, const ForestOptions *options, unsigned rounds,
                     GPtrArray *voters, GArray *votes) {
    g_autoptr(Bins) bins = bins_new(rows, BIN_LIMIT - 1);
    g_autofree float *weights = starting_weights(targets, options->balanced);
    g_autofree bool *wrong = g_new(bool, rows->rows);
    double classes = (double)targets->columns;
    for (size_t round = 0; round < rounds; round++) {
        g_autoptr(Ensemble) forest = grow_forest(bins, targets, weights, options, round);
        double error = find_mistakes(forest, rows, targets, weights, wrong);
        bool useless = error >= 1 - 1 / classes;
        if (useless && round > 0) {
            return;
        }
        bool last = useless || error <= 0;
        float vote = last ? 1 : (float)log((1 - error) / error * (classes - 1));
        g_ptr_array_add(voters, g_steal_pointer(&forest));
        g_array_append_val(votes, vote);
        if (last) {
            return;
        }
        /* The mistakes grow by exp(vote); these factors also keep the total weight as it was. */
        for (size_t row = 0; row < rows->rows; row++) {
            double factor = wrong[row] ? (classes - 1) / classes / error : 1 / classes / (1 - error);
            weights[row] = (float)MAX(weights[row] * factor, 1e-30);
        }
    }
}
