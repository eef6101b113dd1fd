/* The ARFF reader. */
#include "unit.h"

#include <math.h>

#include "formats/arff.h"

#define HEADER                                                                                               \
    "% a comment\n@RELATION r\n@attribute 'a size' REAL\n@attribute zone{out,'in, far'}\n@attribute name "   \
    "string\n@data\n"

static Table *parse(const char *text, GError **error) {
    return arff_read_text("t.arff", text, strlen(text), error);
}

TEST(dense_and_sparse_rows_are_read) {
    g_autoptr(Table) table = parse(HEADER "1.5, 'in, far', \"it\\'s\" % why\r\n?,?,'?'\n\n{2 a}\n", NULL);
    const Column *size = table_column(table, 0), *zone = table_column(table, 1),
                 *name = table_column(table, 2);
    assert_string_equal(size->name, "a size");
    assert_int_equal(table->rows, 3);
    assert_true(size->numbers[0] == 1.5 && isnan(size->numbers[1]) && size->numbers[2] == 0);
    assert_memory_equal(zone->codes, ((int32_t[]){1, COLUMN_MISSING, 0}), 3 * sizeof(int32_t));
    assert_string_equal(column_label(name, name->codes[0]), "it's");
    assert_string_equal(column_label(name, name->codes[1]), "?");
}

TEST(bad_files_are_named_with_line_and_cause) {
    static const char *const cases[][2] = {
        {HEADER "1,out\n", "t.arff:7: the row has no value for \"name\""},
        {HEADER "1,out,a,b\n", "t.arff:7: the row has more values"},
        {HEADER "x,out,a\n", "t.arff:7: \"x\" is not a number"},
        {HEADER "1,up,a\n", "t.arff:7: \"up\" is not among the declared values"},
        {HEADER "1,out,a,{2}\n", "t.arff:7: row weights"},
        {HEADER "{3 1}\n", "t.arff:7: expected the index"},
        {HEADER "1,out,'a\n", "t.arff:7: a quote opens"},
        {"@attribute a {x\n", "t.arff:1: the list of values lacks"},
        {"@attribute a real\n", "t.arff: there is no @data"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(GError) error = NULL;
        assert_null(parse(cases[i][0], &error));
        g_autofree char *start = g_strndup(error->message, strlen(cases[i][1]));
        assert_string_equal(start, cases[i][1]);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(dense_and_sparse_rows_are_read),
        cmocka_unit_test(bad_files_are_named_with_line_and_cause),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
