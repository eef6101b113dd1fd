/* Index sets against a plain array of flags, at densities on both sides of the change of form. */
#include "unit.h"

#include "base/bits.h"
#include "base/index_set.h"
#include "base/random.h"

enum { UNIVERSE = 1000, SETS = 600 };

static IndexSet *random_set(Random *random, bool flags[UNIVERSE]) {
    uint32_t drawn[UNIVERSE];
    uint32_t count = random_below(random, random_below(random, 3) ? UNIVERSE : 40);
    for (uint32_t i = 0; i < count; i++) {
        drawn[i] = random_below(random, UNIVERSE);
        flags[drawn[i]] = true;
    }
    return index_set_from_list(drawn, count);
}

TEST(members_are_those_given) {
    Random random = random_seeded(1, 0);
    for (int round = 0; round < 200; round++) {
        bool flags[UNIVERSE] = {0};
        g_autofree IndexSet *set = random_set(&random, flags);
        uint32_t listed[UNIVERSE];
        uint64_t words[UNIVERSE / 64 + 1] = {0};
        size_t count = index_set_list(set, listed);
        index_set_mark(set, words);
        size_t seen = 0;
        for (uint32_t i = 0; i < UNIVERSE; i++) {
            assert_int_equal(index_set_contains(set, i), flags[i]);
            assert_int_equal(bits_test(words, i), flags[i]);
            if (flags[i]) {
                assert_int_equal(listed[seen++], i);
            }
        }
        assert_int_equal(count, seen);
        assert_int_equal(index_set_count_common(set, words), seen);
    }
}

TEST(a_tally_counts_past_the_planes) {
    Random random = random_seeded(2, 0);
    IndexSet *sets[SETS];
    uint32_t expected[UNIVERSE] = {0};
    for (int s = 0; s < SETS; s++) {
        bool flags[UNIVERSE] = {0};
        sets[s] = random_set(&random, flags);
        for (int i = 0; i < UNIVERSE; i++) {
            expected[i] += flags[i];
        }
    }
    uint32_t counts[UNIVERSE] = {0};
    index_sets_tally((const IndexSet *const *)sets, SETS, counts, UNIVERSE);
    assert_memory_equal(counts, expected, sizeof counts);
    for (int s = 0; s < SETS; s++) {
        g_free(sets[s]);
    }
}

TEST(a_square_turns_about_its_diagonal) {
    Random random = random_seeded(3, 0);
    uint64_t before[64];
    uint64_t after[64];
    for (int row = 0; row < 64; row++) {
        before[row] = after[row] = random_next(&random);
    }
    bits_transpose(after);
    for (int row = 0; row < 64; row++) {
        for (int column = 0; column < 64; column++) {
            assert_int_equal(bits_test(&before[row], column), bits_test(&after[column], row));
        }
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(members_are_those_given),
        cmocka_unit_test(a_tally_counts_past_the_planes),
        cmocka_unit_test(a_square_turns_about_its_diagonal),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
