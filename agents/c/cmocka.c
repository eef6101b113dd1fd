/* The linker sends cmocka's groups of cases here. */
#include "cases.h"

typedef int Fixture(void **state);

/* cmocka's struct CMUnitTest. */
typedef struct {
    const char *name;
    void (*test)(void **state);
    Fixture *set_up, *tear_down;
    void *state;
} Case;

int __real__cmocka_run_group_tests(const char *group, const Case *cases, size_t count, Fixture *set_up,
                                   Fixture *tear_down);

static const int crashes[] = {SIGSEGV, SIGBUS, SIGILL, SIGFPE};
enum { CRASH_KINDS = sizeof crashes / sizeof *crashes };
static struct sigaction handlers[CRASH_KINDS];
static void (*chosen_test)(void **state);

/* cmocka would jump out of a crash, and leave no stack to solve the counters with. */
static void run_with_our_handlers(void **state) {
    for (int i = 0; i < CRASH_KINDS; i++) {
        sigaction(crashes[i], &handlers[i], NULL);
    }
    chosen_test(state);
}

int __wrap__cmocka_run_group_tests(const char *group, const Case *cases, size_t count, Fixture *set_up,
                                   Fixture *tear_down) {
    if (wanted_case() == EVERY_CASE) {
        return __real__cmocka_run_group_tests(group, cases, count, set_up, tear_down);
    }
    int failures = 0;
    for (size_t i = 0; i < count; i++) {
        if (cases[i].name && cases[i].test && takes_case(cases[i].name)) {
            for (int kind = 0; kind < CRASH_KINDS; kind++) {
                sigaction(crashes[kind], NULL, &handlers[kind]);
            }
            Case chosen = cases[i];
            chosen_test = chosen.test;
            chosen.test = run_with_our_handlers;
            failures = __real__cmocka_run_group_tests(group, &chosen, 1, set_up, tear_down);
        }
    }
    return failures;
}
