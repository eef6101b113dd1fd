/* Hand-worked cases for the texts that the C and C++ runners read. */
#include "unit.h"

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

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(printed_values_become_parameters),
        cmocka_unit_test(signatures_become_bare_names),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
