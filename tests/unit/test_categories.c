/* Test names, the SQL functions, and the promise that derived categories can be written out and read back. */
#include "unit.h"

#include "base/random.h"
#include "rules/categories/derive.h"
#include "rules/categories/partition.h"
#include "spectrum/test_name.h"
#include "table/number.h"

TEST(names_give_their_family_and_parameters) {
    static const char *const cases[][3] = {
        {"t.py::test_f[-1--2.5-a]", "t.py::test_f", "arg1|-1|arg2|-2.5|arg3|a"},
        {"t.py::test_f[3]", "t.py::test_f", "arg1|3"},
        {"a.B#f(int, int)[2] x=1, y=[2, 3]", "a.B#f", "x|1|y|[2, 3]"},
        {"a.B#f[2: 7, no]", "a.B#f", "arg1|7|arg2|no"},
        {"a.B#f[2]", "a.B#f", ""},
        {"sides_1_-2_3", "sides", ""},
        {"f(1, a)", "f", "arg1|1|arg2|a"},
        {"Ints/Sort.Stable/12", "Ints/Sort.Stable", ""},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(GPtrArray) parameters = test_name_parameters(cases[i][0]);
        g_ptr_array_add(parameters, NULL);
        g_autofree char *joined = g_strjoinv("|", (char **)parameters->pdata);
        assert_string_equal(joined, cases[i][2]);
        assert_int_equal(test_name_family(cases[i][0]), strlen(cases[i][1]));
    }
    g_autofree char *words = test_name_words("a.B#parseHTTPDate_fails[1]");
    assert_string_equal(words, "a b parse http date");
}

TEST(functions_have_their_hand_worked_values) {
    static const char *const cases[][2] = {
        {"occurrences(input, 'move <number>')", "3"},
        {"occurrences(input, '<negative> <end>')", "1"},
        {"occurrences(input, '<number> <smaller>')", "1"},
        {"largest(input, 'move <number>')", "25"},
        {"largest(input, 'jump <number>')", "0"},
        {"has(input, 'move 3')", "1"},
        {"has(input, 'move 4')", "0"},
        {"has(input, '--dry-run x=<fraction>')", "1"},
        {"has(input, 'mov')", "0"},
        {"input regexp '^--dry'", "1"},
        {"field(input, 3)", "-2"},
        {"items('[1, (2, 3), ''a,b'',]')", "3"},
        {"items('[]')", "0"},
        {"number('-2')", "-2"},
        {"text('True') is null and text('a') = 'a'", "1"},
        {"rarity('input', 2)", "1"},
    };
    g_autoptr(RawValues) raw = raw_values_new(1);
    raw_values_set(raw, "input", 0,
                   (Value){VALUE_TEXT, .text = "move 3 -2\n\n move 2.5e1\n--dry-run x=0.5 move 1"});
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(GPtrArray) categories = categories_new();
        g_ptr_array_add(categories, category_new(CATEGORY_VALUE, NULL, cases[i][0]));
        g_autoptr(Table) table = partition_tests(categories, "c", raw, NULL, NULL);
        char text[G_ASCII_DTOSTR_BUF_SIZE];
        assert_string_equal(number_format(text, table_column(table, 0)->numbers[0]), cases[i][1]);
    }
}

static void set_at_random(RawValues *raw, const char *name, size_t test, Random *random) {
    static const char *const pieces[] = {"go", " ", " ",     "\n",  "-1", "2",    "0.5", "'", ":",
                                         "\"", "é", "<end>", "--x", "$",  "None", "[",   "]", "-"};
    g_autoptr(GString) text = g_string_new(NULL);
    for (uint32_t count = random_below(random, 9); count > 0; count--) {
        g_string_append(text, pieces[random_below(random, G_N_ELEMENTS(pieces))]);
    }
    Value values[] = {{VALUE_ABSENT, .number = 0},
                      {VALUE_NUMBER, .number = random_below(random, 9) / 2.0 - 2},
                      {VALUE_TEXT, .text = text->str}};
    uint32_t kind = random_below(random, 8);
    raw_values_set(raw, name, test, values[MIN(kind, 2)]);
}

TEST(derived_categories_read_back_as_the_same_table) {
    enum { TESTS = 160 };
    static const char *const names[] = {"input", "order", "it's: \"odd\"", RAW_FAMILY, RAW_WORDS};
    Random random = random_seeded(1, 0);
    g_autoptr(RawValues) raw = raw_values_new(TESTS);
    bool failed[TESTS];
    for (size_t test = 0; test < TESTS; test++) {
        failed[test] = test % 3 == 0;
        for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
            set_at_random(raw, names[i], test, &random);
        }
    }
    g_autoptr(GPtrArray) derived = categories_new();
    g_autoptr(Table) table = derive_categories(raw, failed, derived, NULL);
    g_autofree char *text = categories_format(derived);
    g_autoptr(GPtrArray) read = categories_parse("c", text, strlen(text), NULL);
    g_autoptr(Table) again = partition_tests(read, "c", raw, NULL, NULL);
    assert_true(table_width(table) > 100);
    assert_int_equal(table_width(again), table_width(table));
    for (size_t i = 0; i < table_width(table); i++) {
        const Column *a = table_column(table, i), *b = table_column(again, i);
        assert_string_equal(a->name, b->name);
        for (size_t test = 0; test < TESTS; test++) {
            assert_int_equal(column_is_missing(a, test), column_is_missing(b, test));
            assert_true(column_is_missing(a, test) ||
                        (a->codes ? a->codes[test] == b->codes[test] : a->numbers[test] == b->numbers[test]));
        }
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(names_give_their_family_and_parameters),
        cmocka_unit_test(functions_have_their_hand_worked_values),
        cmocka_unit_test(derived_categories_read_back_as_the_same_table),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
