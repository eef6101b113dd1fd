/* The linker sends cmocka's groups of cases here. */
#include "cases.h"

const bool faultline_has_cmocka = true;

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

int __wrap__cmocka_run_group_tests(const char *group, const Case *cases, size_t count, Fixture *set_up,
                                   Fixture *tear_down) {
    Case taken[count + 1];
    size_t length = 0;
    for (size_t i = 0; i < count; i++) {
        if (cases[i].name && cases[i].test && takes_case()) {
            taken[length++] = cases[i];
        }
    }
    if (!find_setting(environ, CASE_VARIABLE "=")) {
        return __real__cmocka_run_group_tests(group, cases, count, set_up, tear_down);
    }
    return length ? __real__cmocka_run_group_tests(group, taken, length, set_up, tear_down) : 0;
}
