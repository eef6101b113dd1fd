/* The nearest tests against comparing every pair, on sets that are wider than their folds and often tie. */
#include "unit.h"

#include "base/random.h"
#include "spectrum/neighbours.h"

enum { ELEMENTS = 3000, TESTS = 120, K = 3 };

static bool runs[TESTS][ELEMENTS];

/* Each test is a slight change of an earlier one. Elements that are 1,024 apart cancel in a fold. */
static Spectrum *random_spectrum(void) {
    Random random = random_seeded(1, 0);
    Spectrum *spectrum = spectrum_new("random");
    for (uint32_t line = 1; line <= ELEMENTS; line++) {
        spectrum_add_element(spectrum, (Element){.file = "a.c", .line = line});
    }
    for (uint32_t test = 0; test < TESTS; test++) {
        uint32_t parent = random_below(&random, test + 1);
        for (uint32_t i = 0; i < ELEMENTS; i++) {
            runs[test][i] = runs[parent][i];
        }
        for (uint32_t flips = random_below(&random, test % 10 ? 4 : 200); flips > 0; flips--) {
            uint32_t element = random_below(&random, ELEMENTS - 1024);
            runs[test][element] ^= true;
            runs[test][element + 1024] ^= flips % 2;
        }
        uint32_t members[ELEMENTS];
        uint32_t count = 0;
        for (uint32_t i = 0; i < ELEMENTS; i++) {
            members[count] = i;
            count += runs[test][i];
        }
        Outcome outcome = test % 4 ? OUTCOME_PASS : OUTCOME_FAIL;
        spectrum_add_test(spectrum, &(Test){"t", outcome, index_set_from_list(members, count)});
    }
    return spectrum;
}

static int compare_distances(const void *a, const void *b, void *from) {
    int difference = 0;
    for (uint32_t i = 0; i < ELEMENTS; i++) {
        bool own = ((const bool *)from)[i];
        difference += (runs[*(const uint32_t *)a][i] != own) - (runs[*(const uint32_t *)b][i] != own);
    }
    return difference;
}

TEST(the_nearest_come_first_and_the_earlier_of_equals) {
    g_autoptr(Spectrum) spectrum = random_spectrum();
    g_autoptr(GArray) passing = spectrum_tests_with(spectrum, OUTCOME_PASS);
    for (uint32_t test = 0; test < TESTS; test += 4) {
        g_autofree uint32_t *nearest = neighbours_find(spectrum, &test, 1, passing, K);
        g_autoptr(GArray) sorted = g_array_copy(passing);
        g_array_sort_with_data(sorted, compare_distances, runs[test]);
        assert_memory_equal(nearest, sorted->data, K * sizeof *nearest);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(the_nearest_come_first_and_the_earlier_of_equals)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
