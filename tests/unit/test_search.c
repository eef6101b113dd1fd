/* The search for a smallest set, against an oracle that knows the answer. */
#include "experiment/search.h"
#include "unit.h"

enum { ITEMS = 64 };

typedef struct {
    SearchItem items[ITEMS];
    uint64_t needed; /* a bit for each item */
    uint64_t bound;  /* items that only build all together or not at all */
    unsigned questions;
} Oracle;

static uint64_t bits_of(const Oracle *self, const GPtrArray *set) {
    uint64_t bits = 0;
    for (guint i = 0; i < set->len; i++) {
        bits |= (uint64_t)1 << ((SearchItem *)set->pdata[i] - self->items);
    }
    return bits;
}

static Answer answer(const GPtrArray *set, void *data) {
    Oracle *self = data;
    uint64_t bits = bits_of(self, set);
    self->questions++;
    if (bits & self->bound && (bits & self->bound) != self->bound) {
        return ANSWER_UNCLEAR;
    }
    return (bits & self->needed) == self->needed ? ANSWER_YES : ANSWER_NO;
}

static GPtrArray *pool_of(Oracle *self) {
    GPtrArray *pool = g_ptr_array_new();
    for (unsigned i = 0; i < ITEMS; i++) {
        self->items[i] = (SearchItem){1.0 / (i + 1), {0, self->bound >> i & 1}};
        g_ptr_array_add(pool, &self->items[i]);
    }
    return pool;
}

static uint64_t solve(Oracle *self) {
    g_autoptr(GPtrArray) pool = pool_of(self);
    Search search = {answer, self};
    g_autoptr(GPtrArray) set = search_singles(&search, pool, 1);
    set = set ? set : search_heads(&search, pool);
    search_shrink(&search, set);
    return bits_of(self, set);
}

TEST(one_item_takes_few_questions) {
    for (unsigned i = 0; i < ITEMS; i++) {
        Oracle oracle = {.needed = (uint64_t)1 << i};
        g_assert_cmphex(solve(&oracle), ==, oracle.needed);
        g_assert_cmpuint(oracle.questions, <=, i ? 30 : 1);
    }
}

static uint64_t random_items(GRand *random) {
    uint64_t bits = 0;
    for (int i = g_rand_int_range(random, 1, 4); i > 0; i--) {
        bits |= (uint64_t)1 << g_rand_int_range(random, 0, ITEMS);
    }
    return bits;
}

TEST(bound_items_stay_or_go_together) {
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int round = 0; round < 300; round++) {
        Oracle oracle = {.needed = random_items(random), .bound = random_items(random)};
        g_assert_cmphex(solve(&oracle), ==,
                        oracle.needed | (oracle.needed & oracle.bound ? oracle.bound : 0));
    }
}

TEST(elimination_steps_around_an_item_that_does_not_build) {
    for (unsigned i = 2; i < ITEMS; i++) {
        Oracle oracle = {.needed = (uint64_t)1 << i, .bound = 3};
        g_autoptr(GPtrArray) pool = pool_of(&oracle);
        g_ptr_array_remove_index(pool, 0);
        g_autoptr(GPtrArray) found = search_by_elimination(&(Search){answer, &oracle}, pool, G_MAXINT64);
        g_assert_cmphex(bits_of(&oracle, found) & (oracle.needed | oracle.bound), ==, oracle.needed);
        g_assert_cmpuint(oracle.questions, <=, 12);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(one_item_takes_few_questions), cmocka_unit_test(bound_items_stay_or_go_together),
        cmocka_unit_test(elimination_steps_around_an_item_that_does_not_build)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
