/* Decision trees, forests, AdaBoost and the perceptron. */
#include "unit.h"

#include <omp.h>

#include "learn/backprop.h"
#include "learn/forest.h"
#include "learn/product.h"
#include "learn_samples.h"

static const ForestOptions STUMP = {{.depth = 1, .min_leaf = 1}, .trees = 1};

static const TreeNode *root_of(const Ensemble *tree) {
    return &g_array_index(tree->nodes, TreeNode, 0);
}

static Matrix *one_hot(const char *digits, size_t classes) {
    Matrix *targets = matrix_new(strlen(digits), classes);
    for (size_t row = 0; row < targets->rows; row++) {
        matrix_row(targets, row)[digits[row] - '0'] = 1;
    }
    return targets;
}

TEST(gini_and_entropy_choose_their_own_cuts) {
    /* Cut after the fourth row or the seventh, the Gini impurity is 2 or 12/7, and the entropy 2.77 or 2.87.
     */
    Matrix rows = {8, 1, (float[]){1, 2, 3, 4, 5, 6, 7, 8}};
    g_autoptr(Matrix) targets = one_hot("00001001", 2);
    ForestOptions options = STUMP;
    g_autoptr(Ensemble) gini = forest_train(&rows, targets, &options);
    options.tree.impurity = IMPURITY_ENTROPY;
    g_autoptr(Ensemble) entropy = forest_train(&rows, targets, &options);
    assert_float_equal(root_of(gini)->threshold, 7.5, 0);
    assert_float_equal(root_of(entropy)->threshold, 4.5, 0);
    assert_float_equal(gini->gains[0], (3 - 12.0 / 7) / 8, 1e-5);
    assert_float_equal(entropy->gains[0], (8 * log(8) - 6 * log(6) - 2 * log(2) - 4 * log(2)) / 8, 1e-5);
}

TEST(balanced_weights_even_out_the_classes) {
    g_autoptr(Matrix) rows = matrix_new(4, 1);
    g_autoptr(Matrix) targets = one_hot("0001", 2);
    ForestOptions options = STUMP;
    options.balanced = true;
    g_autoptr(Ensemble) tree = forest_train(rows, targets, &options);
    g_autoptr(Matrix) shares = ensemble_predict(tree, rows);
    assert_float_equal(shares->values[1], 0.5, 1e-6);
}

TEST(a_full_tree_gives_back_its_targets_despite_missing_values) {
    g_autoptr(Matrix) rows = random_rows(200, 3, 1);
    g_autoptr(Matrix) targets = random_rows(200, 2, 2);
    for (size_t row = 0; row < 200; row++) {
        matrix_row(targets, row)[0] = 1 - matrix_row(targets, row)[1];
        matrix_row(rows, row)[row % 3] = NAN;
    }
    g_autoptr(Ensemble) tree = forest_train(rows, targets, &(ForestOptions){{.min_leaf = 1}, .trees = 1});
    g_autoptr(Matrix) shares = ensemble_predict(tree, rows);
    for (size_t i = 0; i < 400; i++) {
        assert_float_equal(shares->values[i], targets->values[i], 1e-5);
    }
}

TEST(adaboost_weighs_its_votes_by_their_errors) {
    /* The first stump misses a fifth of the weight. That row then weighs half, and the next misses a quarter.
     */
    g_autoptr(Matrix) targets = one_hot("00110", 2);
    g_autoptr(GPtrArray) voters = g_ptr_array_new_with_free_func((GDestroyNotify)ensemble_free);
    g_autoptr(GArray) votes = g_array_new(false, false, sizeof(float));
    forest_adaboost(&(Matrix){5, 1, (float[]){1, 2, 3, 4, 5}}, targets, &STUMP, 2, voters, votes);
    assert_float_equal(g_array_index(votes, float, 0), log(4), 1e-5);
    assert_float_equal(g_array_index(votes, float, 1), log(3), 1e-5);
}

TEST(products_match_plain_loops_in_every_tile) {
    enum { ROWS = 7, INNER = 5, WIDTH = 80 };
    g_autoptr(Matrix) left = random_rows(INNER, ROWS, 1);
    g_autoptr(Matrix) right = random_rows(INNER, WIDTH, 2);
    g_autoptr(Matrix) result = matrix_new(ROWS, WIDTH);
    product_compute(&(Product){ROWS, INNER, WIDTH, left->values, 1, ROWS, right->values, result->values});
    for (size_t i = 0; i < (size_t)ROWS * WIDTH; i++) {
        double sum = 0;
        for (size_t k = 0; k < INNER; k++) {
            sum += matrix_row(left, k)[i / WIDTH] * matrix_row(right, k)[i % WIDTH];
        }
        assert_float_equal(result->values[i], sum, 1e-5);
    }
}

TEST(a_network_learns_with_each_activation_and_solver) {
    g_autoptr(Matrix) rows = random_rows(200, 2, 1);
    g_autoptr(Matrix) targets = xor_targets(rows);
    for (size_t i = 0; i < 400; i++) {
        rows->values[i] = 8 * rows->values[i] - 4;
    }
    for (unsigned i = 0; i < 2 * ACTIVATION_COUNT; i++) {
        BackpropOptions options = {{12, 7},      i / 2,      i % 2, .rate = i % 2 ? 0.2F : 0.03F,
                                   .epochs = 60, .batch = 24};
        g_autoptr(Network) network = backprop_train(rows, targets, &options);
        g_autoptr(Matrix) chances = network_predict(network, rows);
        assert_true(share_right(chances, targets) > 0.93);
    }
}

TEST(forests_and_networks_are_the_same_on_any_threads) {
    g_autoptr(Matrix) rows = random_rows(250, 100, 1);
    g_autoptr(Matrix) targets = xor_targets(rows);
    g_autoptr(GPtrArray) outputs = g_ptr_array_new_with_free_func((GDestroyNotify)matrix_free);
    for (int threads = 1; threads <= 3; threads += 2) {
        omp_set_num_threads(threads);
        g_autoptr(Ensemble) forest =
            forest_train(rows, targets, &(ForestOptions){{.min_leaf = 1, .features = 5}, 6, true});
        g_autoptr(Network) network = backprop_train(
            rows, targets, &(BackpropOptions){{250}, .rate = 0.01F, .epochs = 1, .batch = 200});
        g_ptr_array_add(outputs, ensemble_predict(forest, rows));
        g_ptr_array_add(outputs, network_predict(network, rows));
    }
    for (size_t i = 0; i < 2; i++) {
        assert_memory_equal(((Matrix *)outputs->pdata[i])->values, ((Matrix *)outputs->pdata[i + 2])->values,
                            500 * sizeof(float));
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(gini_and_entropy_choose_their_own_cuts),
        cmocka_unit_test(balanced_weights_even_out_the_classes),
        cmocka_unit_test(a_full_tree_gives_back_its_targets_despite_missing_values),
        cmocka_unit_test(adaboost_weighs_its_votes_by_their_errors),
        cmocka_unit_test(products_match_plain_loops_in_every_tile),
        cmocka_unit_test(a_network_learns_with_each_activation_and_solver),
        cmocka_unit_test(forests_and_networks_are_the_same_on_any_threads),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
