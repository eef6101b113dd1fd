/* Turns the Fail leaves of a tree into a few short rules. A leaf carries every test made on the way to it,
 * most of which only set other leaves apart; and one cause is often spread over several leaves. */
#include "rules/rules.h"

#include <string.h>

#include "base/bits.h"

/* A rule may lose this much of its failure probability by dropping conditions. */
#define PRECISION_SLACK 0.05

/* A rule is a near-duplicate unless this share of its failing tests is new. */
#define MIN_NOVELTY 0.2

typedef struct {
    const Attributes *attributes;
    size_t words;
    uint64_t *everyone, *failing;
    GHashTable *meeting; /* the tests that meet a condition, by its column and text */
} Pruner;

static const uint64_t *tests_meeting(const Pruner *self, const Condition *condition) {
    const Table *table = self->attributes->table;
    g_autofree char *text = condition_text(condition, table),
                    *key = g_strdup_printf("%zu %s", condition->column, text);
    uint64_t *tests = g_hash_table_lookup(self->meeting, key);
    if (tests) {
        return tests;
    }
    tests = g_new0(uint64_t, self->words);
    for (size_t test = 0; test < table->rows; test++) {
        if (condition_holds(condition, table, test)) {
            bits_set(tests, test);
        }
    }
    g_hash_table_insert(self->meeting, g_steal_pointer(&key), tests);
    return tests;
}

static void intersect(const Pruner *self, uint64_t *result, const uint64_t *a, const uint64_t *b) {
    for (size_t i = 0; i < self->words; i++) {
        result[i] = a[i] & b[i];
    }
}

static uint64_t *tests_meeting_all(const Pruner *self, const GArray *conditions) {
    uint64_t *tests = g_memdup2(self->everyone, self->words * sizeof *tests);
    for (guint i = 0; i < conditions->len; i++) {
        intersect(self, tests, tests, tests_meeting(self, &g_array_index(conditions, Condition, i)));
    }
    return tests;
}

typedef struct {
    uint32_t tests, failing;
} Count;

/* Laplace's estimate of the failure probability, which favours the rule with more tests. */
static double precision(Count kept, Count gained) {
    return ((double)kept.failing + gained.failing + 1) / ((double)kept.tests + gained.tests + 2);
}

/* The conditions of a rule that a test does not meet. */
typedef struct {
    uint32_t count;
    uint32_t sum; /* of their numbers, from 1: it names the last one left, and is 0 with none */
} Unmet;

/* counts[0] is of the tests that meet the rule, counts[n] of those that condition n alone keeps out. */
static void count_test(const Pruner *self, const Unmet *unmet, uint32_t test, Count *counts) {
    if (unmet[test].count <= 1) {
        counts[unmet[test].sum].tests++;
        counts[unmet[test].sum].failing += bits_test(self->failing, test);
    }
}

static size_t list_unmet(const Pruner *self, const Condition *condition, uint32_t *tests) {
    g_autofree uint64_t *others = g_memdup2(tests_meeting(self, condition), self->words * sizeof *others);
    for (size_t i = 0; i < self->words; i++) {
        others[i] ^= self->everyone[i];
    }
    return bits_list(others, self->words, tests);
}

/* Drops the most dispensable condition for as long as the rule stays near the best that it has been. */
static void drop_needless(const Pruner *self, GArray *conditions) {
    size_t rows = self->attributes->table->rows;
    g_autofree Unmet *unmet = g_new0(Unmet, rows);
    g_autofree uint32_t *tests = g_new(uint32_t, rows);
    g_autofree Count *counts = g_new0(Count, conditions->len + 1);
    g_autoptr(GArray) numbers = g_array_new(false, false, sizeof(uint32_t));
    for (uint32_t number = 1; number <= conditions->len; number++) {
        g_array_append_val(numbers, number);
        for (size_t i = list_unmet(self, &g_array_index(conditions, Condition, number - 1), tests);
             i-- > 0;) {
            unmet[tests[i]].count++;
            unmet[tests[i]].sum += number;
        }
    }
    for (uint32_t test = 0; test < rows; test++) {
        count_test(self, unmet, test, counts);
    }
    for (double best = 0; conditions->len > 1;) {
        best = MAX(best, precision(counts[0], (Count){0}));
        guint dispensable = 0;
        double remaining = 0;
        for (guint i = numbers->len; i-- > 0;) {
            double estimate = precision(counts[0], counts[g_array_index(numbers, uint32_t, i)]);
            if (estimate > remaining) {
                remaining = estimate;
                dispensable = i;
            }
        }
        if (remaining < best - PRECISION_SLACK || remaining <= 0.5) {
            return;
        }
        for (size_t i = list_unmet(self, &g_array_index(conditions, Condition, dispensable), tests);
             i-- > 0;) {
            unmet[tests[i]].count--;
            unmet[tests[i]].sum -= g_array_index(numbers, uint32_t, dispensable);
            count_test(self, unmet, tests[i], counts);
        }
        g_array_remove_index(numbers, dispensable);
        g_array_remove_index(conditions, dispensable);
    }
}

static const Condition *condition_on(const GArray *conditions, size_t column) {
    for (guint i = 0; i < conditions->len; i++) {
        if (g_array_index(conditions, Condition, i).column == column) {
            return &g_array_index(conditions, Condition, i);
        }
    }
    return NULL;
}

static int compare_codes(const void *a, const void *b) {
    return *(const int32_t *)a - *(const int32_t *)b;
}

static void unite(Condition *self, const Condition *other) {
    g_autoptr(GArray) before = self->codes;
    self->codes = g_array_append_vals(g_array_copy(before), other->codes->data, other->codes->len);
    g_array_sort(self->codes, compare_codes);
    for (guint i = self->codes->len; i-- > 1;) {
        if (g_array_index(self->codes, int32_t, i) == g_array_index(self->codes, int32_t, i - 1)) {
            g_array_remove_index(self->codes, i);
        }
    }
}

/* Widens `self` to take in `other`, if they are the same but for the labels of one column. */
static bool absorb(GArray *self, const GArray *other) {
    Condition *differing = NULL;
    if (self->len != other->len) {
        return false;
    }
    for (guint i = 0; i < self->len; i++) {
        Condition *own = &g_array_index(self, Condition, i);
        const Condition *theirs = condition_on(other, own->column);
        if (theirs && condition_same(own, theirs)) {
            continue;
        }
        if (!theirs || differing || !own->codes) {
            return false;
        }
        differing = own;
    }
    if (differing) {
        unite(differing, condition_on(other, differing->column));
    }
    return true;
}

/* Returns whether any were merged. */
static bool merge_alike(const Pruner *self, GPtrArray *candidates) {
    guint before = candidates->len;
    for (guint i = 0; i < candidates->len; i++) {
        guint count = candidates->len;
        for (guint j = count; --j > i;) {
            if (absorb(candidates->pdata[i], candidates->pdata[j])) {
                g_ptr_array_remove_index(candidates, j);
            }
        }
        if (candidates->len < count) {
            drop_needless(self, candidates->pdata[i]);
        }
    }
    return candidates->len < before;
}

/* The one label of `column` that picks just the `wanted` tests out of `context`, or COLUMN_MISSING. */
static int32_t label_picking(const Column *column, const uint32_t *context, size_t count,
                             const uint64_t *wanted) {
    size_t first = 0;
    while (first < count && !bits_test(wanted, context[first])) {
        first++;
    }
    int32_t code = column->codes && first < count ? column->codes[context[first]] : COLUMN_MISSING;
    for (size_t i = 0; code != COLUMN_MISSING && i < count; i++) {
        if ((column->codes[context[i]] == code) != bits_test(wanted, context[i])) {
            return COLUMN_MISSING;
        }
    }
    return code;
}

/* Derived columns come plainest first: a condition gives way to an earlier comparison (<, = or >) that means
 * the same here. */
static void say_plainly(const Pruner *self, GArray *conditions, const uint64_t *wanted) {
    const Table *table = self->attributes->table;
    g_autofree uint32_t *context = g_new(uint32_t, table->rows);
    for (guint i = 0; i < conditions->len; i++) {
        g_autoptr(GArray) others = g_array_remove_index(conditions_copy(conditions), i);
        g_autofree uint64_t *meeting = tests_meeting_all(self, others);
        size_t count = bits_list(meeting, self->words, context);
        Condition *condition = &g_array_index(conditions, Condition, i);
        for (size_t column = 0; column < condition->column; column++) {
            const Column *earlier = table_column(table, column);
            int32_t code = earlier->statements && earlier->labels->len == 3
                               ? label_picking(earlier, context, count, wanted)
                               : COLUMN_MISSING;
            if (code != COLUMN_MISSING && !condition_on(others, column)) {
                condition_clear(condition);
                *condition = condition_equal(column, code);
            }
        }
    }
}

static Rule *rule_of(const Pruner *self, const GArray *conditions, const uint64_t *tests) {
    Rule *rule = rule_new(conditions);
    for (uint32_t test = 0; test < self->attributes->table->rows; test++) {
        if (bits_test(tests, test)) {
            rule_add_test(rule, self->attributes, test);
        }
    }
    return rule;
}

/* Picks greedily the candidate that gains most: new failing tests less new passing ones. */
static GPtrArray *cover(const Pruner *self, GPtrArray *candidates) {
    size_t words = self->words;
    g_autoptr(GPtrArray) sets = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < candidates->len; i++) {
        g_ptr_array_add(sets, tests_meeting_all(self, candidates->pdata[i]));
    }
    g_autofree uint64_t *left = g_memdup2(self->everyone, words * sizeof *left),
                        *failing_left = g_new(uint64_t, words);
    GPtrArray *rules = rules_new();
    for (;;) {
        intersect(self, failing_left, left, self->failing);
        guint best = 0;
        double most = 0;
        for (guint i = 0; i < sets->len; i++) {
            double fresh = (double)bits_count_common(sets->pdata[i], failing_left, words);
            double gain = 2 * fresh - (double)bits_count_common(sets->pdata[i], left, words);
            if (gain > most &&
                fresh >= MIN_NOVELTY * (double)bits_count_common(sets->pdata[i], self->failing, words)) {
                most = gain;
                best = i;
            }
        }
        if (most == 0) {
            return rules;
        }
        const uint64_t *tests = sets->pdata[best];
        if (self->attributes->derived) {
            say_plainly(self, candidates->pdata[best], tests);
        }
        g_ptr_array_add(rules, rule_of(self, candidates->pdata[best], tests));
        for (size_t i = 0; i < words; i++) {
            left[i] &= ~tests[i];
        }
        g_ptr_array_remove_index(sets, best);
        g_ptr_array_remove_index(candidates, best);
    }
}

static int compare_by_failures(const void *a, const void *b) {
    guint x = (*(const Rule *const *)a)->failing->len, y = (*(const Rule *const *)b)->failing->len;
    return (x < y) - (x > y);
}

GPtrArray *rules_simplify(const Attributes *attributes, const GPtrArray *leaves) {
    enum { MAX_CANDIDATES = 1000 }; /* the largest; merging them takes time by the square */
    size_t words = bits_words(attributes->table->rows + 1);
    g_autofree uint64_t *everyone = g_new0(uint64_t, words), *failing = g_new0(uint64_t, words);
    for (size_t test = 0; test < attributes->table->rows; test++) {
        bits_set(everyone, test);
        if (attributes_failed(attributes, test)) {
            bits_set(failing, test);
        }
    }
    g_autoptr(GHashTable) meeting = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    Pruner pruner = {attributes, words, everyone, failing, meeting};

    g_autoptr(GPtrArray) largest = g_ptr_array_new();
    for (guint i = 0; i < leaves->len; i++) {
        if (rule_is_fail(leaves->pdata[i]) && ((const Rule *)leaves->pdata[i])->conditions->len > 0) {
            g_ptr_array_add(largest, leaves->pdata[i]);
        }
    }
    g_ptr_array_sort(largest, compare_by_failures);
    g_autoptr(GPtrArray) candidates = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    for (guint i = 0; i < MIN(largest->len, MAX_CANDIDATES); i++) {
        g_ptr_array_add(candidates, conditions_copy(((const Rule *)largest->pdata[i])->conditions));
        drop_needless(&pruner, candidates->pdata[i]);
    }
    while (merge_alike(&pruner, candidates)) {
    }
    return cover(&pruner, candidates);
}
