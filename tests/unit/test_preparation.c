/* What is done to data before learning: filters, resampling, feature selection and folds. */
#include "unit.h"

#include "learn/cleaning.h"
#include "learn/correlation.h"
#include "learn/folds.h"
#include "learn/nearest.h"
#include "learn/order.h"
#include "learn_samples.h"

static Dataset *one_feature(size_t rows) {
    return dataset_new((const char *[]){"x", NULL}, rows);
}

TEST(levels_include_their_upper_bound) {
    const float bounds[] = {0.2F, 0.4F, 0.6F, 0.8F};
    for (unsigned level = 0; level < G_N_ELEMENTS(bounds); level++) {
        assert_int_equal(level_of(bounds[level]), level);
        assert_int_equal(level_of(bounds[level] + 1e-4F), level + 1);
    }
}

TEST(neighbours_are_those_of_a_full_search) {
    enum { ROWS = 150, COLUMNS = 19 };
    g_autoptr(Matrix) rows = random_rows(ROWS, COLUMNS, 1);
    for (size_t row = 0; row < ROWS; row++) {
        matrix_row(rows, row)[17] *= 30;
    }
    g_autofree uint32_t *found = nearest_rows(rows, 3);
    for (size_t row = 0; row < ROWS; row++) {
        float distances[ROWS] = {0};
        for (size_t i = 0; i < (size_t)ROWS * COLUMNS; i++) {
            distances[i / COLUMNS] += powf(rows->values[i] - matrix_row(rows, row)[i % COLUMNS], 2);
        }
        g_autofree uint32_t *order = order_ascending(distances, ROWS);
        assert_memory_equal(found + row * 3, order + 1, 3 * sizeof *order);
    }
}

TEST(filters_drop_trivial_rows_and_then_outliers) {
    /* One value apart from n - 1 equal ones has a z-score of the root of n - 1. */
    g_autoptr(Dataset) data = one_feature(11);
    data->rows->values[0] = 7;
    data->examples[1].trivial = data->examples[2].trivial = true;
    g_autoptr(Dataset) of_eleven = cleaning_apply(data, (Cleaning){.drop_outliers = true}, 0);
    g_autoptr(Dataset) of_nine = cleaning_apply(data, (Cleaning){true, true}, 0);
    assert_int_equal(dataset_size(of_eleven), 10);
    assert_int_equal(dataset_size(of_nine), 9);
    assert_float_equal(of_nine->rows->values[0], 7, 0);
}

TEST(smoteenn_fills_the_small_level_and_drops_the_contradicted) {
    g_autoptr(Dataset) data = one_feature(27);
    for (size_t row = 0; row < 26; row++) {
        data->rows->values[row] = (float)row + (row < 20 ? 0.0F : 100.0F);
        data->examples[row].target = row < 20 ? 1 : 0;
    }
    /* A stray of a third level goes, with the rows 9 to 12 that have it among their three nearest. */
    data->rows->values[26] = 10.5F;
    data->examples[26].target = 0.5F;
    g_autoptr(Dataset) balanced = cleaning_apply(data, (Cleaning){.balance = true}, 0);
    size_t counts[LEVEL_COUNT] = {0};
    for (size_t row = 0; row < dataset_size(balanced); row++) {
        unsigned level = level_of(balanced->examples[row].target);
        counts[level]++;
        assert_true(level == 4 || (balanced->rows->values[row] >= 120 && balanced->rows->values[row] <= 125));
    }
    assert_memory_equal(counts, ((size_t[]){20, 0, 0, 0, 16}), sizeof counts);
}

TEST(selection_prefers_a_new_signal_to_a_copy_of_a_stronger_one) {
    g_autoptr(Matrix) rows = random_rows(400, 5, 1);
    float targets[400];
    for (size_t i = 0; i < 400; i++) {
        float *row = matrix_row(rows, i);
        row[0] = 3;
        row[2] = -row[1] + 0.2F * row[2];
        targets[i] = row[1] + 0.8F * row[4];
    }
    uint32_t chosen[3];
    assert_int_equal(correlation_select(rows, targets, 3, chosen), 3);
    assert_memory_equal(chosen, ((uint32_t[]){1, 4, 2}), sizeof chosen);
}

TEST(folds_keep_groups_whole_and_sizes_even) {
    g_autoptr(Dataset) data = one_feature(12);
    for (size_t row = 0; row < 12; row++) {
        data->examples[row].group = (uint32_t)("900009955577"[row] - '0');
    }
    g_autofree Folds *two = folds_by_group(data, 2, 0);
    g_autofree Folds *many = folds_by_group(data, 9, 0);
    assert_memory_equal(two->of_row, ((uint8_t[]){1, 0, 0, 0, 0, 1, 1, 1, 1, 1, 0, 0}), 12);
    assert_int_equal(many->count, 4);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(levels_include_their_upper_bound),
        cmocka_unit_test(neighbours_are_those_of_a_full_search),
        cmocka_unit_test(filters_drop_trivial_rows_and_then_outliers),
        cmocka_unit_test(smoteenn_fills_the_small_level_and_drops_the_contradicted),
        cmocka_unit_test(selection_prefers_a_new_signal_to_a_copy_of_a_stronger_one),
        cmocka_unit_test(folds_keep_groups_whole_and_sizes_even),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
