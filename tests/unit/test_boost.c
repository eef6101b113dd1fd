/* Binning and gradient boosting, on hand-worked cases and by their properties. */
#include "unit.h"

#include <omp.h>

#include "learn/bins.h"
#include "learn/objectives.h"
#include "learn/order.h"
#include "learn_samples.h"

static BoostOptions one_stump(void) {
    BoostOptions options = boost_defaults();
    options.rounds = options.min_leaf = 1;
    options.rate = 1;
    options.leaves = 2;
    return options;
}

static Ensemble *fit(const Matrix *rows, const Matrix *targets, BoostOptions options) {
    Objective objective = objective_squared(targets);
    return boost_train(rows, &objective, &options);
}

static float predict_one(const Ensemble *ensemble, float value) {
    g_autoptr(Matrix) sums = ensemble_predict(ensemble, &(Matrix){1, 1, &value});
    return sums->values[0];
}

TEST(orders_put_nan_last_and_ranks_share_ties) {
    const float values[] = {2, NAN, -1, 2, -0.0F, -INFINITY, 0};
    g_autofree uint32_t *order = order_ascending(values, 7);
    assert_memory_equal(order, ((uint32_t[]){5, 2, 4, 6, 0, 3, 1}), 7 * sizeof *order);
    g_autofree float *ranks = order_ranks((float[]){5, 1, 5, 3}, 4);
    assert_memory_equal(ranks, ((float[]){3.5F, 1, 3.5F, 2}), 4 * sizeof *ranks);
}

TEST(bins_agree_with_their_edges_and_are_balanced) {
    g_autoptr(Matrix) rows = random_rows(1000, 1, 1);
    g_autoptr(Bins) bins = bins_new(rows, 10);
    const BinnedColumn *column = &bins->column[0];
    size_t sizes[11] = {0};
    assert_int_equal(column->count, 11);
    for (size_t row = 0; row < 1000; row++) {
        uint8_t bin = column->of_row[row];
        assert_true(column->upper[bin - 1] < rows->values[row] && rows->values[row] <= column->upper[bin]);
        sizes[bin]++;
    }
    for (size_t bin = 1; bin <= 10; bin++) {
        assert_in_range(sizes[bin], 99, 101);
    }
}

TEST(a_stump_takes_the_penalised_newton_step) {
    BoostOptions options = one_stump();
    options.l2 = 2;
    g_autoptr(Ensemble) stump =
        fit(&(Matrix){4, 1, (float[]){1, 2, 4, 5}}, &(Matrix){4, 1, (float[]){0, 2, 8, 10}}, options);
    /* From the mean of 5, each side's gradients sum to 8, over a curvature of 2 + 2. */
    assert_float_equal(predict_one(stump, 2.9F), 3, 1e-5);
    assert_float_equal(predict_one(stump, 3.1F), 7, 1e-5);
    assert_float_equal(stump->gains[0], 32, 1e-3);
}

TEST(missing_values_go_where_they_fit) {
    Matrix rows = {5, 1, (float[]){1, 2, 3, 4, NAN}};
    const float cases[][5] = {{0, 0, 1, 1, 1}, {0, 0, 1, 1, 0}, {0, 0, 0, 0, 1}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(Ensemble) stump = fit(&rows, &(Matrix){5, 1, (float *)cases[i]}, one_stump());
        for (size_t row = 0; row < 5; row++) {
            assert_float_equal(predict_one(stump, rows.values[row]), cases[i][row], 1e-5);
        }
    }
}

TEST(too_few_rows_give_their_mean) {
    g_autoptr(Ensemble) trees =
        fit(&(Matrix){2, 1, (float[]){1, 2}}, &(Matrix){2, 1, (float[]){1, 3}}, boost_defaults());
    assert_float_equal(predict_one(trees, 9), 2, 1e-5);
}

TEST(monotone_constraints_hold_against_the_data) {
    g_autoptr(Matrix) rows = random_rows(500, 2, 2);
    g_autoptr(Matrix) targets = matrix_new(500, 1);
    for (size_t row = 0; row < 500; row++) {
        targets->values[row] = sinf(9 * matrix_row(rows, row)[0]) + cosf(9 * matrix_row(rows, row)[1]);
    }
    BoostOptions options = boost_defaults();
    options.rounds = 20;
    options.monotone = (int8_t[]){1, -1};
    g_autoptr(Ensemble) trees = fit(rows, targets, options);
    g_autoptr(Matrix) before = ensemble_predict(trees, rows);
    for (size_t row = 0; row < 500; row++) {
        matrix_row(rows, row)[row % 2] += row % 2 ? -0.2F : 0.2F;
    }
    g_autoptr(Matrix) after = ensemble_predict(trees, rows);
    size_t risen = 0;
    for (size_t row = 0; row < 500; row++) {
        assert_true(after->values[row] >= before->values[row] - 1e-6F);
        risen += after->values[row] > before->values[row];
    }
    assert_true(risen > 50);
}

static Ensemble *fit_sampled_xor(const Matrix *rows, const Matrix *targets, int threads) {
    BoostOptions options = boost_defaults();
    options.rounds = 12;
    options.rate = 0.5F;
    options.leaves = 12;
    options.row_fraction = options.feature_fraction = 0.9F;
    Objective objective = objective_softmax(targets);
    omp_set_num_threads(threads);
    return boost_train(rows, &objective, &options);
}

TEST(sampled_boosting_learns_alike_on_any_threads) {
    g_autoptr(Matrix) rows = random_rows(4000, 10, 3);
    g_autoptr(Matrix) targets = xor_targets(rows);
    g_autoptr(Ensemble) parallel = fit_sampled_xor(rows, targets, 3);
    g_autoptr(Ensemble) serial = fit_sampled_xor(rows, targets, 1);
    assert_true(ensemble_is_sound(serial));
    assert_memory_equal(serial->values->data, parallel->values->data, serial->values->len * sizeof(float));

    g_autoptr(Matrix) unseen = random_rows(203, 10, 4);
    g_autoptr(Matrix) truth = xor_targets(unseen);
    g_autoptr(Matrix) scores = ensemble_predict(serial, unseen);
    assert_true(share_right(scores, truth) > 0.95);
}

TEST(revised_sums_are_those_of_a_whole_prediction) {
    g_autoptr(Matrix) rows = random_rows(300, 4, 3);
    g_autoptr(Matrix) targets = xor_targets(rows);
    g_autoptr(Matrix) others = random_rows(300, 4, 5);
    g_autoptr(Ensemble) ensemble = fit_sampled_xor(rows, targets, 1);
    for (size_t feature = 0; feature < rows->columns; feature++) {
        g_autoptr(Matrix) revised = ensemble_predict(ensemble, rows);
        g_autoptr(GArray) crossings = ensemble_find_crossings(ensemble, rows, feature);
        for (size_t row = 0; row < rows->rows; row++) {
            matrix_row(rows, row)[feature] = matrix_row(others, row)[feature];
        }
        ensemble_revise(ensemble, crossings, rows, revised);
        g_autoptr(Matrix) whole = ensemble_predict(ensemble, rows);
        for (size_t i = 0; i < whole->rows * whole->columns; i++) {
            assert_float_equal(revised->values[i], whole->values[i], 1e-4);
        }
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(orders_put_nan_last_and_ranks_share_ties),
        cmocka_unit_test(bins_agree_with_their_edges_and_are_balanced),
        cmocka_unit_test(a_stump_takes_the_penalised_newton_step),
        cmocka_unit_test(missing_values_go_where_they_fit),
        cmocka_unit_test(too_few_rows_give_their_mean),
        cmocka_unit_test(monotone_constraints_hold_against_the_data),
        cmocka_unit_test(sampled_boosting_learns_alike_on_any_threads),
        cmocka_unit_test(revised_sums_are_those_of_a_whole_prediction),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
