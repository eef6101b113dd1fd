/* Hand-worked cases for the texts that the C and C++ runners read. */
#include "unit.h"

#include "runners/native/cases/output.h"
#include "runners/native/cases/parameters.h"
#include "runners/native/gcov/names.h"

TEST(printed_values_become_parameters) {
    const char *const cases[][2] = {
        {"3", "p|3"},
        {"\"a=1, b\"", "p|\"a=1, b\""},
        {"{ 1, 2 }", "p|{ 1, 2 }"},
        {"(1, (2, 3), \"x)\\\",\")", "p1|1|p2|(2, 3)|p3|\"x)\\\",\""},
        {"(',' (44, 0x2C), true)", "p1|','|p2|true"},
        {"Fare{age=70, zone: outer}", "age|70|zone|outer"},
        {"age = -1, zone = \"in\"", "age|-1|zone|\"in\""},
        {"0x55d0c0de0000 pointing to \"a\"", "p|\"a\""},
        {"16-byte object <01-00 00-00>", ""},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(GPtrArray) parameters = g_ptr_array_new_null_terminated(1, g_free, TRUE);
        parameters_from_value(parameters, "p", cases[i][0]);
        g_autofree char *joined = g_strjoinv("|", (char **)parameters->pdata);
        assert_string_equal(joined, cases[i][1]);
    }
}

TEST(signatures_become_bare_names) {
    const char *const cases[][2] = {
        {"a::B::run(int, char const*) const", "a::B::run"},
        {"std::vector<int, std::allocator<int> > a::make<int>(int)", "a::make"},
        {"(anonymous namespace)::helper()", "helper"},
        {"a::(anonymous namespace)::B::~B()", "a::B::~B"},
        {"a::name[abi:cxx11]()", "a::name"},
        {"a::B<int>::operator()(int)", "a::B::operator()"},
        {"bool operator< <int>(B<int>, B<int>)", "operator<"},
        {"a::B::operator bool() const", "a::B::operator bool"},
        {"a::run(int)::{lambda(char)#1}::operator()(char) const", "a::run::operator()"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *name = bare_name(cases[i][0]);
        assert_string_equal(name, cases[i][1]);
    }
    g_autofree char *name = readable_name("_ZN6shapes4areaIiEET_S1_S1_");
    assert_string_equal(name, "shapes::area");
}

TEST(lines_give_verdicts) {
    const char *const cases[][2] = {
        {"[       OK ] Area.Works (3 ms)", "pass Area.Works"},
        {"not ok 3 - adds up", "fail adds up"},
        {"not ok 4 later # TODO not yet", "skip later"},
        {"tests/a.c:12:test_sum:FAIL: Expected 1 Was 2", "fail test_sum"},
        {"  7: long lines       FAILED (lines.at:12)", "fail 7: long lines"},
        {"2/3 Test #2: parse ......***Failed    0.01 sec", "fail parse"},
        {"XFAIL: known", "skip known"},
        {"PASS parses_empty:  (12 ticks, 0.000 sec)", "pass parses_empty"},
        {"[fail] above want 9 got 1", "fail above"},
        {"Testing lists... ok", "pass lists"},
        {"/list/append        [ OK    ] [ 0.00000061 / 0.00000044 CPU ]", "pass /list/append"},
        {"  Test: append ...passed", "pass append"},
        {"# FAIL:  0", ""},
        {"All 12 tests passed", ""},
        {"RESULT   SUCC:  139,  FAIL: 0,  ERROR: 0", ""},
        {"3 passed, 1 failed", ""},
        {"./a || echo FAIL a", ""},
        {"opening the file failed", ""},
        {"Entering the password", ""},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        VerdictLine said = output_verdict(cases[i][0]);
        const char *word = said.verdict == VERDICT_PASSED   ? "pass "
                           : said.verdict == VERDICT_FAILED ? "fail "
                                                            : "skip ";
        g_autofree char *found = g_strconcat(said.style == STYLE_NONE ? "" : word, said.name, NULL);
        assert_string_equal(found, cases[i][1]);
        g_free(said.name);
    }
}

TEST(the_failing_lines_are_the_message) {
    const char *const cases[][2] = {
        {"ok 1 error handling\nnot ok 2 sum\n# got 3\nok 3\n", "not ok 2 sum\n# got 3"},
        {"[pass] a\n[fail] b want 1\n[pass] c\nFail 1\n", "[fail] b want 1"},
        {"sum is 3\nFAIL: test_sum\nmake: *** [check] Error 1\n", "sum is 3"},
        {"*** a\n--- b\n***************\n*** 1 ****\n! x\n--- 1 ----\n! y\n",
         "*** 1 ****\n! x\n--- 1 ----\n! y"},
        {"a\nb\nc\nd\ne\n", "b\nc\nd\ne"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *message = output_message(cases[i][0]);
        assert_string_equal(message, cases[i][1]);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(printed_values_become_parameters),
        cmocka_unit_test(lines_give_verdicts),
        cmocka_unit_test(the_failing_lines_are_the_message),
        cmocka_unit_test(signatures_become_bare_names),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
