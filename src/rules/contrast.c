/* Chooses whom to compare failing tests with, and keeps a condition only if luck would rarely give as good a
 * one. With many candidate conditions and few tests, one nearly always fits; so where a simple bound cannot
 * vouch for it, the search is repeated on tests drawn at random. */
#include "rules/contrast.h"

#include <math.h>
#include <string.h>

#include "base/random.h"
#include "rules/categories/derive.h"
#include "rules/separation.h"
#include "spectrum/test_name.h"

enum { MIN_SIBLINGS = 2, TRIALS = 60, MAX_TRIED_CELLS = 400000 };

typedef size_t (*Kinship)(const char *name);

/* Appends the passing tests whose names begin as that of a failing one; all of them without a `kinship`. */
static void add_passing(GArray *tests, const Spectrum *spectrum, Kinship kinship) {
    guint failing = tests->len;
    for (uint32_t test = 0; test < spectrum->test_count; test++) {
        const char *name = spectrum->tests[test].name;
        bool akin = !kinship;
        size_t length = kinship ? kinship(name) : 0;
        for (guint i = 0; length > 0 && i < failing; i++) {
            const char *other = spectrum->tests[g_array_index(tests, uint32_t, i)].name;
            akin |= strncmp(name, other, length) == 0 && kinship(other) == length;
        }
        if (akin && spectrum->tests[test].outcome == OUTCOME_PASS) {
            g_array_append_val(tests, test);
        }
    }
}

/* Returns whether they are siblings. */
static bool add_closest_passing(GArray *tests, const Spectrum *spectrum) {
    static const Kinship kinships[] = {test_name_family, test_name_container};
    guint failing = tests->len;
    for (size_t i = 0; failing <= CONTRAST_FEW && i < G_N_ELEMENTS(kinships); i++) {
        add_passing(tests, spectrum, kinships[i]);
        if (tests->len >= failing + MIN_SIBLINGS) {
            return true;
        }
        g_array_set_size(tests, failing);
    }
    add_passing(tests, spectrum, NULL);
    return false;
}

/* The share of random draws that are set apart better than `cost`, a tie counting half. Stops at `limit`. */
static double chance_of(Separator *separator, GArray *tests, size_t count, double cost, double limit) {
    uint32_t *pool = (uint32_t *)(void *)tests->data;
    bool each_in_turn = count == 1 && tests->len <= TRIALS;
    size_t trials = each_in_turn ? tests->len : TRIALS;
    Random random = random_seeded(1, 0);
    double better = 0;
    for (size_t trial = 0; trial < trials && better <= limit * (double)trials; trial++) {
        for (uint32_t i = 0; i < count; i++) {
            uint32_t drawn = each_in_turn ? (uint32_t)trial : i + random_below(&random, tests->len - i),
                     first = pool[i];
            pool[i] = pool[drawn];
            pool[drawn] = first;
        }
        Separation drawn = separator_search(separator, pool, tests->len, count);
        better += drawn.cost < cost - 1e-9 ? 1 : drawn.cost < cost + 1e-9 ? 0.5 : 0;
        g_array_unref(drawn.conditions);
    }
    return better / (double)trials;
}

/* Tells whether the one condition is on the characters, words or length of the input. */
static bool is_about_input(const GArray *conditions, const Table *table) {
    const char *name =
        conditions->len ? table_column(table, g_array_index(conditions, Condition, 0).column)->name : "";
    return g_regex_match_simple(
        "^" RAW_INPUT " (has|starts|ends)|^(has|occurrences|largest|length)[(]" RAW_INPUT "\\b|rarest", name,
        0, 0);
}

Contrast *contrast_find(const Spectrum *spectrum, const Attributes *attributes, const uint32_t *failing,
                        size_t count) {
    g_autoptr(GArray) tests =
        g_array_append_vals(g_array_new(false, false, sizeof(uint32_t)), failing, (guint)count);
    bool siblings = add_closest_passing(tests, spectrum);
    if (count == 0 || tests->len < count + MIN_SIBLINGS) {
        return NULL;
    }
    const uint32_t *pool = (const uint32_t *)(void *)tests->data;
    g_autoptr(Separator) separator = separator_new(attributes, pool, tests->len, count);
    Separation found = separator_search(separator, pool, tests->len, count);
    g_autoptr(Contrast) self = g_new(Contrast, 1);
    *self = (Contrast){conditions_text(found.conditions, attributes->table),
                       found.conditions,
                       found.chosen_met,
                       count,
                       found.others_met,
                       tests->len - count,
                       siblings,
                       exp(MIN(found.cost, 0))};
    self->is_about_names = true;
    for (guint i = 0; i < found.conditions->len; i++) {
        size_t column = g_array_index(found.conditions, Condition, i).column;
        self->is_about_names &= derived_from_name(table_column(attributes->table, column));
    }
    /* Some pair of traits singles out any one test, and so does some trait of a whole input file. */
    if (count == 1 && (found.conditions->len > 1 ||
                       (attributes->derived && is_about_input(found.conditions, attributes->table)))) {
        return NULL;
    }
    double limit = contrast_most_chance(count);
    if (found.conditions->len > 0 && self->chance > limit / 10 &&
        tests->len * separator_width(separator) <= MAX_TRIED_CELLS) {
        self->chance = chance_of(separator, tests, count, found.cost, limit);
    }
    return found.conditions->len > 0 && self->chance <= limit ? g_steal_pointer(&self) : NULL;
}

void contrast_free(Contrast *self) {
    if (!self) {
        return;
    }
    g_free(self->text);
    g_array_unref(self->conditions);
    g_free(self);
}
