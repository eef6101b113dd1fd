#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>

#include <cmocka.h>

int add(const int *amount);

static void first(void **state) { assert_int_equal(add(&(int){1}), 1); }
static void needs_first(void **state) { assert_int_equal(add(&(int){1}), 2); }
static void spoilt_by_others(void **state) { assert_int_equal(add(&(int){3}), 3); }
static void overflows(void **state) { assert_int_equal(add(&(int){10}), 10); }
static void crashes(void **state) { add(NULL); }
static void skips(void **state) { skip(); }
static void given(void **state) { assert_true(*(int *)*state); }

static int give_one(void **state) {
    static int one = 1;
    *state = &one;
    return 0;
}

int main(void) {
    const struct CMUnitTest plain[] = {
        cmocka_unit_test(first),     cmocka_unit_test(needs_first), cmocka_unit_test(spoilt_by_others),
        cmocka_unit_test(overflows), cmocka_unit_test(crashes),     cmocka_unit_test(skips),
        cmocka_unit_test_prestate(given, &(int){0}),
    };
    const struct CMUnitTest prepared[] = {cmocka_unit_test(given), {NULL}};
    return cmocka_run_group_tests(plain, NULL, NULL) + cmocka_run_group_tests(prepared, give_one, NULL);
}
