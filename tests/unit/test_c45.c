/* C4.5 on tables worked by hand. tests/e2e compares larger trees with Weka's. */
#include "unit.h"

#include <math.h>

#include "base/random.h"
#include "learn/c45.h"
#include "table/csv.h"

/* The last column is the class. */
static Table *parse(const char *text, Column **classes) {
    g_autoptr(Sheet) sheet = csv_read_text("t.csv", text, strlen(text), NULL, NULL);
    Table *table = sheet_to_table(sheet, NULL);
    *classes = g_ptr_array_steal_index(table->columns, table->columns->len - 1);
    return table;
}

TEST(a_missing_value_goes_down_every_branch_in_proportion) {
    g_autoptr(Column) classes = NULL;
    g_autoptr(Table) table =
        parse("x,y\na,no\na,no\na,no\na,no\na,no\na,no\nb,yes\nb,yes\nb,yes\n?,yes\n", &classes);
    g_autoptr(C45Data) data = c45_data_new(table, classes);
    g_autoptr(C45Node) tree = c45_learn(data, NULL, C45_DEFAULTS);
    assert_int_equal(c45_leaves(tree), 2);
    assert_true(fabs(tree->branches[0].class_weights[1] - 2.0 / 3) < 1e-12);
    assert_true(fabs(tree->branches[1].weight - 10.0 / 3) < 1e-12);
    /* A pure leaf of weight N is expected to make N (1 - 0.25^(1/N)) errors. */
    assert_true(fabs(tree->branches[1].estimated_errors - 10.0 / 3 * (1 - pow(0.25, 0.3))) < 1e-9);
    assert_int_equal(c45_predict(tree, table, 9, 2), 0);
}

TEST(a_threshold_is_a_value_of_the_training_rows) {
    g_autoptr(Column) classes = NULL;
    g_autoptr(Table) table = parse("x,y\n1,a\n2,a\n3,a\n4,a\n20,b\n21,b\n22,b\n40,c\n41,c\n42,c\n", &classes);
    g_autoptr(C45Data) data = c45_data_new(table, classes);
    const bool without_four[] = {1, 1, 1, 0, 1, 1, 1, 1, 1, 1};
    g_autoptr(C45Node) tree = c45_learn(data, without_four, C45_DEFAULTS);
    assert_true(tree->threshold == 3 && tree->branches[1].threshold == 22);
    assert_int_equal(c45_predict(tree, table, 3, 3), 1);
    assert_int_equal(c45_predict(tree, table, 9, 3), 2);
}

TEST(cross_validation_cannot_predict_noise) {
    enum { ROWS = 600 };
    Random random = random_seeded(1, 0);
    g_autoptr(GString) text = g_string_new("a,b,c,d,y\n");
    for (int cell = 0; cell < 5 * ROWS; cell++) {
        g_string_append_printf(text, cell % 5 < 4 ? "v%u," : "v%u\n",
                               random_below(&random, cell % 5 < 4 ? 5 : 2));
    }
    g_autoptr(Column) classes = NULL;
    g_autoptr(Table) table = parse(text->str, &classes);
    g_autoptr(C45Data) data = c45_data_new(table, classes);
    C45Options options = {.min_rows = 1};
    g_autoptr(C45Node) tree = c45_learn(data, NULL, options);
    g_autofree int32_t *held_out = c45_cross_validate(data, 10, options);
    size_t fitted = 0, predicted = 0;
    for (size_t row = 0; row < ROWS; row++) {
        fitted += c45_predict(tree, table, row, 2) == classes->codes[row];
        predicted += held_out[row] == classes->codes[row];
    }
    assert_true(fitted > 0.75 * ROWS);
    assert_in_range(predicted, 0.42 * ROWS, 0.58 * ROWS);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_missing_value_goes_down_every_branch_in_proportion),
        cmocka_unit_test(a_threshold_is_a_value_of_the_training_rows),
        cmocka_unit_test(cross_validation_cannot_predict_noise),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
