#include "mock_unity_test.h"

int add(const int *amount);

static void first(void) { CHECK(add(&(int){1}) == 1); }
static void needs_first(void) { CHECK(add(&(int){1}) == 2); }
static void crashes_after_others(void) { add(add(&(int){8}) < 0 ? 0 : &(int){0}); }
static void never_reached(void) { CHECK(add(&(int){10}) == 10); }

int main(void) {
    RUN_TEST(first);
    RUN_TEST(needs_first);
    RUN_TEST(crashes_after_others);
    RUN_TEST(never_reached);
    return failures;
}
