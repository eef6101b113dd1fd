/* The CSV reader and the typing of columns, on files as people save them. */
#include "unit.h"

#include <math.h>

#include "table/csv.h"

static Sheet *parse(const char *text, const char *key, GError **error) {
    return csv_read_text("t.csv", text, strlen(text), key, error);
}

TEST(every_layout_gives_the_same_cells) {
    static const char *const layouts[] = {
        "test,size\na,1\nb,2\n",
        "\xEF\xBB\xBFtest,size\r\na,1\r\nb,2",
        "test;size\ra;1\rb;2\r",
        "test\tsize\na\t1\nb\t2\n",
        "sep=|\ntest|size\na|1\nb|2\n",
        "\"Test\", \"SIZE\" \n a , 1\n\n  \n,\nb,2\n,\n",
        "test,size,\na,1,\nb,2,\n",
        "Sizes,\n,\ntest,size\na,1\nb,2\n",
        "Sizes, by test\ntest;size\na;1\nb;2\n",
        "Exported,today\ntest,size\na,1\nb,2\n",
        "```csv\ntest,size\na,1\nb,2\n```\n",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(layouts); i++) {
        g_autoptr(Sheet) sheet = parse(layouts[i], "test", NULL);
        assert_non_null(sheet);
        assert_int_equal(sheet_rows(sheet), 2);
        assert_int_equal(sheet_columns(sheet), 2);
        assert_int_equal(sheet_find(sheet, "size"), 1);
        assert_string_equal(sheet_cell(sheet, 0, 0), "a");
        assert_string_equal(sheet_cell(sheet, 1, 1), "2");
    }
}

TEST(a_header_is_found_without_a_key) {
    g_autoptr(Sheet) grouped = parse("Report\nInputs,,Outputs,\na,b,c,d\n1,2,3,4\n", NULL, NULL);
    assert_string_equal(sheet_name(grouped, 3), "d");
    g_autoptr(Sheet) indexed = parse(",a\n0,5\n1,6\n", NULL, NULL);
    assert_string_equal(sheet_name(indexed, 1), "a");
}

TEST(a_cell_that_spells_the_key_is_no_header) {
    g_autoptr(Sheet) sheet = parse("name,mode\nt1,live\nt2,test\nt3,live\n", "test", NULL);
    assert_int_equal(sheet_rows(sheet), 3);
}

TEST(quoted_cells_keep_their_text_and_rows_their_lines) {
    g_autoptr(Sheet) sheet = parse("a,b\n\" x,\"\"y\"\"\nz\",f[\"q\"]\n\n1,2\n", NULL, NULL);
    assert_string_equal(sheet_cell(sheet, 0, 0), " x,\"y\"\nz");
    assert_string_equal(sheet_cell(sheet, 0, 1), "f[\"q\"]");
    assert_int_equal(sheet_line(sheet, 0), 2);
    assert_int_equal(sheet_line(sheet, 1), 5);
}

TEST(bad_files_are_named_with_line_and_cause) {
    static const char *const cases[][2] = {
        {"\n\n", "t.csv: the file is empty"},
        {"a,b\n1,2\n3\n4,5\n", "t.csv:3: the row has 1 cell,"},
        {"a,b\n1,2\n3,4,5\n6,7\n", "t.csv:3: the row has 3 cells"},
        {"a,b\n1,2,3\n4,5,6\n7,8,9\n", "t.csv:2: the row has 3 cells"},
        {"a,b\n1,2\n3,\"4\n5,6\n", "t.csv:3: a quote opens"},
        {"a,b,a\n1,2,3\n", "t.csv:1: two columns are called \"a\""},
        {"a,b\n1,caf\xE9\n", "t.csv:2: this is not UTF-8"},
        {"a;b\n1,234;0\n5;0\n", "t.csv:2: \"1,234\" in column \"a\" can be read in two ways"},
        {"a;b\n1,5;0\n0.125;0\n", "t.csv:3: \"0.125\" in column \"a\" has another decimal mark"},
        {"a;b\n1,5;0\n2.5;0\n", "t.csv:3: \"2.5\" in column \"a\" has another decimal mark"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(GError) error = NULL;
        g_autoptr(Sheet) sheet = parse(cases[i][0], NULL, &error);
        assert_null(sheet ? sheet_to_table(sheet, &error) : NULL);
        g_autofree char *start = g_strndup(error->message, strlen(cases[i][1]));
        assert_string_equal(start, cases[i][1]);
    }
}

TEST(displayed_numbers_have_their_values) {
    static const struct {
        const char *cells;
        double first, second;
    } cases[] = {
        {"0.1\n-2.5e3", 0.1, -2500},
        {"1,5\n1.234", 1.5, 1234},
        {"1,234\n0,5", 1.234, 0.5},
        {"1,234\n2,000.5", 1234, 2000.5},
        {"1.234,5\n1\u00A0000", 1234.5, 1000},
        {"(4)\n7-", -4, -7},
        {"\u22123\n\uFF11\uFF12", -3, 12},
        {"1.5 kg\n2 kg", 1.5, 2},
        {"$1.5\n-$2", 1.5, -2},
        {"n/a\n#DIV/0!\n1", NAN, NAN},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *text = g_strconcat("sep=;\nx\n", cases[i].cells, NULL);
        g_autoptr(Sheet) sheet = parse(text, NULL, NULL);
        g_autoptr(Table) table = sheet_to_table(sheet, NULL);
        const double *numbers = table_column(table, 0)->numbers;
        assert_non_null(numbers);
        assert_true(isnan(cases[i].first) ? isnan(numbers[0]) && isnan(numbers[1])
                                          : numbers[0] == cases[i].first && numbers[1] == cases[i].second);
    }
}

TEST(other_columns_tell_thousands_from_decimals) {
    static const struct {
        const char *text;
        double value;
    } cases[] = {
        {"a;b\n1.462;0,5\n", 1462},      {"a;b\n1,462;0,5\n", 1.462},       {"a,b\n\"1,462\",0.5\n", 1462},
        {"a,b\n1.462,\"1,2\"\n", 1.462}, {"a;b;c\n1.462;1,2;0.5\n", 1.462}, {"a;b\n1.462;7\n", 1.462},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(Sheet) sheet = parse(cases[i].text, "a", NULL);
        g_autoptr(Table) table = sheet_to_table(sheet, NULL);
        assert_true(table_column(table, 0)->numbers[0] == cases[i].value);
    }
}

TEST(labels_are_sorted_and_composed) {
    g_autoptr(Sheet) sheet = parse("x,y\nNA,1\ne\u0301,2\n?,many\n\u00E9,1-9\n", NULL, NULL);
    g_autoptr(Table) table = sheet_to_table(sheet, NULL);
    assert_memory_equal(table_column(table, 0)->codes, ((int32_t[]){0, 1, COLUMN_MISSING, 1}),
                        4 * sizeof(int32_t));
    assert_string_equal(column_label(table_column(table, 0), 0), "NA");
    assert_int_equal(table_column(table, 1)->labels->len, 4);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_layout_gives_the_same_cells),
        cmocka_unit_test(a_header_is_found_without_a_key),
        cmocka_unit_test(a_cell_that_spells_the_key_is_no_header),
        cmocka_unit_test(quoted_cells_keep_their_text_and_rows_their_lines),
        cmocka_unit_test(bad_files_are_named_with_line_and_cause),
        cmocka_unit_test(displayed_numbers_have_their_values),
        cmocka_unit_test(other_columns_tell_thousands_from_decimals),
        cmocka_unit_test(labels_are_sorted_and_composed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
