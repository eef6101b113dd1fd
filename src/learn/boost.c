/* The boosting loop. */
#include "learn/boost.h"

#include "learn/newton.h"

BoostOptions boost_defaults(void) {
    return (BoostOptions){.rounds = 100,
                          .rate = 0.1F,
                          .leaves = 31,
                          .min_leaf = 20,
                          .min_hessian = 1e-3F,
                          .row_fraction = 1,
                          .feature_fraction = 1,
                          .bins = BIN_LIMIT - 1};
}

/* Lists the rows of one round in ascending order, and returns their number. */
static size_t draw_rows(uint32_t *rows, size_t count, float fraction, Random *random) {
    size_t drawn = 0;
    for (size_t row = 0; row < count; row++) {
        rows[drawn] = (uint32_t)row;
        drawn += fraction >= 1 || random_unit(random) < fraction;
    }
    return drawn;
}

/* Puts the starting score into the first tree of each output, so that an ensemble is nothing but trees. */
static void add_start(Ensemble *ensemble, float start) {
    size_t end = ensemble->roots->len > ensemble->outputs
                     ? g_array_index(ensemble->roots, uint32_t, ensemble->outputs)
                     : ensemble->nodes->len;
    for (size_t node = 0; node < end; node++) {
        g_array_index(ensemble->values, float, node) += start;
    }
}

Ensemble *boost_train(const Matrix *rows, const Objective *objective, const BoostOptions *options) {
    g_assert(rows->rows > 0 && rows->columns > 0 && options->leaves >= 2 && options->min_leaf >= 1);
    size_t outputs = objective->outputs;
    g_autoptr(Bins) bins = bins_new(rows, options->bins);
    g_autoptr(Newton) newton = newton_new(bins, options);
    g_autoptr(Matrix) scores = matrix_new(rows->rows, outputs);
    g_autoptr(Matrix) gradients = matrix_new(rows->rows, outputs);
    g_autoptr(Matrix) hessians = matrix_new(rows->rows, outputs);
    g_autoptr(Matrix) drawn_scores = matrix_new(rows->rows, outputs);
    g_autofree uint32_t *drawn = g_new(uint32_t, rows->rows);
    for (size_t i = 0; i < rows->rows * outputs; i++) {
        scores->values[i] = objective->start;
    }

    /* Growing a tree scores the rows that it was grown on. If those are not all, every row must descend it.
     */
    bool sampled = options->row_fraction < 1;
    float *leaf_scores = sampled ? drawn_scores->values : scores->values;
    Ensemble *ensemble = ensemble_new(rows->columns, outputs, 1);
    for (size_t round = 0; round < options->rounds; round++) {
        objective->derive(objective->data, scores->values, gradients->values, hessians->values);
        for (size_t k = 0; k < outputs; k++) {
            Random row_random = random_seeded(options->seed, round);
            Random feature_random = random_seeded(~options->seed, round * outputs + k);
            size_t count = draw_rows(drawn, rows->rows, options->row_fraction, &row_random);
            NewtonTask task = {gradients->values + k, hessians->values + k, leaf_scores + k, outputs};
            tree_grow(ensemble, bins, drawn, count, newton_begin_tree(newton, task, &feature_random),
                      (TreeLimits){options->depth, options->leaves});
        }
        if (sampled) {
            ensemble_accumulate(ensemble, round * outputs, rows, scores);
        }
    }
    add_start(ensemble, objective->start);
    return ensemble;
}
