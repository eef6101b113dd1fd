/* The line diff, on worked examples and by the property that its edits turn one text into the other. */
#include "git/diff.h"
#include "unit.h"

static Lines *lines_of(const char *text) {
    g_autoptr(GBytes) bytes = g_bytes_new(text, strlen(text));
    return lines_new(bytes);
}

static char *spell(const GArray *edits) {
    GString *text = g_string_new(NULL);
    for (guint i = 0; i < edits->len; i++) {
        Edit edit = g_array_index(edits, Edit, i);
        g_string_append_printf(text, "-%u,%u+%u,%u ", edit.before.first, edit.before.count, edit.after.first,
                               edit.after.count);
    }
    return g_string_free(text, false);
}

TEST(worked_examples) {
    static const char *const cases[][3] = {
        {"a\nb\nc\n", "a\nb\nc\n", ""},
        {"a\nb\nc\n", "a\nc\nd\n", "-1,1+1,0 -3,0+2,1 "},
        {"a\nb", "a\nb\n", "-1,1+1,1 "},
        {"a\nb\nc\nd\n", "d\na\nb\nc\n", "-0,0+0,1 -3,1+4,0 "},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(Lines) before = lines_of(cases[i][0]);
        g_autoptr(Lines) after = lines_of(cases[i][1]);
        g_autoptr(GArray) edits = diff_lines(before, after, false);
        g_autofree char *found = spell(edits);
        g_assert_cmpstr(found, ==, cases[i][2]);
    }
}

TEST(reworded_lines_are_paired) {
    g_autoptr(Lines) before = lines_of("total = a + b\nreturn total\n");
    g_autoptr(Lines) after = lines_of("log()\ntotal = a - b\nreturn total  # in cents, not in euros\n");
    g_autoptr(GArray) pieces = diff_split(before, after, (Edit){{0, 2}, {0, 3}});
    g_autofree char *found = spell(pieces);
    g_assert_cmpstr(found, ==, "-0,0+0,1 -0,1+1,1 -1,1+2,1 ");
}

static Lines *random_lines(GRand *random) {
    g_autoptr(GString) text = g_string_new(NULL);
    for (int i = g_rand_int_range(random, 0, 30); i > 0; i--) {
        g_string_append_printf(text, "line %d\n", g_rand_int_range(random, 0, 25));
    }
    return lines_of(text->str);
}

TEST(edits_rebuild_the_text) {
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int round = 0; round < 500; round++) {
        g_autoptr(Lines) before = random_lines(random);
        g_autoptr(Lines) after = random_lines(random);
        g_autoptr(GArray) edits = diff_lines(before, after, false);
        g_autoptr(GString) rebuilt = g_string_new(NULL);
        uint32_t done = 0;
        for (guint i = 0; i < edits->len; i++) {
            g_autoptr(GArray) pieces = diff_split(before, after, g_array_index(edits, Edit, i));
            for (guint k = 0; k < pieces->len; k++) {
                Edit piece = g_array_index(pieces, Edit, k);
                lines_append(before, (Span){done, piece.before.first - done}, rebuilt);
                lines_append(after, piece.after, rebuilt);
                done = span_end(piece.before);
            }
        }
        lines_append(before, (Span){done, before->count - done}, rebuilt);
        g_assert_cmpmem(rebuilt->str, rebuilt->len, after->text, after->starts[after->count]);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(worked_examples),
                                       cmocka_unit_test(reworded_lines_are_paired),
                                       cmocka_unit_test(edits_rebuild_the_text)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
