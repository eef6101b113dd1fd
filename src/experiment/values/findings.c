/* Finds the traits that go with failure, and how likely luck is to explain them.
 *
 * Only tests that come to a place are compared there, so a trait says something that coverage does not. Its
 * surprise is from Fisher's exact test. With many traits and few tests one nearly always fits, so, as in
 * rules/contrast.c, the search is repeated on tests drawn at random from those that run the function. */
#include "experiment/values/findings.h"

#include <math.h>

#include "base/random.h"

enum { DRAWS = 100, KEPT_PER_PLACE = 3 };

/* Less than this is no finding: the counts would arise by chance one time in three. */
#define LEAST_SURPRISE 1.05

/* A trait, as far as counting is concerned. */
typedef struct {
    TestMask tests, reached;
    double cost;
} Split;

typedef struct {
    double log_factorials[MASK_BITS + 1];
    GArray *splits; /* of the function in hand */
} Search;

static double log_choose(const Search *self, unsigned all, unsigned chosen) {
    return self->log_factorials[all] - self->log_factorials[chosen] - self->log_factorials[all - chosen];
}

static double surprise_of(const Search *self, const Split *split, TestMask chosen, TestMask others) {
    unsigned failing = mask_count(split->reached & chosen), failing_met = mask_count(split->tests & chosen);
    if (failing_met == 0 || 2 * failing_met < failing) {
        return 0;
    }
    unsigned passing = mask_count(split->reached & others), passing_met = mask_count(split->tests & others);
    unsigned met = failing_met + passing_met;
    double chance = 0;
    for (unsigned k = failing_met; k <= MIN(met, failing); k++) {
        chance += exp(log_choose(self, failing, k) + log_choose(self, passing, met - k) -
                      log_choose(self, failing + passing, met));
    }
    return fmax(-log(chance) - split->cost, 0);
}

static int compare_findings(const void *left, const void *right) {
    const Finding *a = left, *b = right;
    return (a->surprise < b->surprise) - (a->surprise > b->surprise);
}

/* Keeps the best finding on each name, for the best few names. */
static void keep_best(Place *place, GArray *findings) {
    g_array_sort(findings, compare_findings);
    guint first = place->findings->len;
    for (guint i = 0; i < findings->len && place->findings->len < first + KEPT_PER_PLACE; i++) {
        const Finding *finding = &g_array_index(findings, Finding, i);
        bool is_new = true;
        for (guint k = first; k < place->findings->len; k++) {
            is_new &= !g_str_equal(g_array_index(place->findings, Finding, k).trait.value->name,
                                   finding->trait.value->name);
        }
        g_array_append_vals(place->findings, finding, is_new);
    }
}

static void raise_measure(Place *place, LineMeasure measure, double value) {
    place->measures[measure] = fmaxf(place->measures[measure], (float)value);
}

static void search_place(Search *self, const Plan *plan, Place *place) {
    g_autoptr(GArray) traits = traits_at(place);
    guint first = self->splits->len;
    for (guint i = 0; i < traits->len; i++) {
        const Trait *trait = &g_array_index(traits, Trait, i);
        g_array_append_vals(self->splits, &(Split){trait->tests, place->reached, trait_cost(trait)}, 1);
    }
    for (guint g = 0; g < plan->groups->len; g++) {
        TestMask group = g_array_index(plan->groups, TestMask, g);
        g_autoptr(GArray) findings = g_array_new(false, false, sizeof(Finding));
        for (guint i = 0; place->reached & ~FAILING_MASK && i < traits->len; i++) {
            const Trait *trait = &g_array_index(traits, Trait, i);
            Finding finding = {*trait, group, .chance = 1};
            finding.surprise =
                surprise_of(self, &g_array_index(self->splits, Split, first + i), group, ~FAILING_MASK);
            g_array_append_vals(findings, &finding, finding.surprise > LEAST_SURPRISE);
            raise_measure(place, trait_is_incidental(trait) ? MEASURE_ODD_DETAIL : MEASURE_ODD_KIND,
                          finding.surprise);
            raise_measure(place, MEASURE_ODD, finding.surprise);
        }
        keep_best(place, findings);
    }
}

/* Puts `count` bits of `pool`, which has `size`, at its front, and returns them. */
static TestMask draw(uint32_t *pool, unsigned size, unsigned count, unsigned turn, Random *random) {
    if (count == 1) {
        return MASK_OF(pool[turn]);
    }
    random_shuffle(random, pool, size);
    TestMask drawn = 0;
    for (unsigned i = 0; i < count; i++) {
        drawn |= MASK_OF(pool[i]);
    }
    return drawn;
}

/* Sets the chance of the function's findings about one group. A tie counts half. */
static void judge_by_draws(const Search *self, const GPtrArray *places, TestMask group) {
    TestMask reached = 0;
    g_autoptr(GPtrArray) findings = g_ptr_array_new();
    for (guint p = 0; p < places->len; p++) {
        const Place *place = places->pdata[p];
        reached |= place->reached & (group | ~FAILING_MASK);
        for (guint i = 0; i < place->findings->len; i++) {
            if (g_array_index(place->findings, Finding, i).group == group) {
                g_ptr_array_add(findings, &g_array_index(place->findings, Finding, i));
            }
        }
    }
    uint32_t pool[MASK_BITS];
    unsigned size = 0, count = mask_count(reached & group);
    for (unsigned bit = 0; bit < MASK_BITS; bit++) {
        pool[size] = bit;
        size += (reached >> bit) & 1;
    }
    unsigned draws = findings->len == 0 ? 0 : count == 1 ? size : DRAWS;
    double best[MAX(MASK_BITS, DRAWS)] = {0};
    Random random = random_seeded(1, 0);
    for (unsigned turn = 0; turn < draws; turn++) {
        TestMask drawn = draw(pool, size, count, turn, &random);
        for (guint i = 0; i < self->splits->len; i++) {
            best[turn] = fmax(best[turn], surprise_of(self, &g_array_index(self->splits, Split, i), drawn,
                                                      reached & ~drawn));
        }
    }
    for (guint i = 0; i < findings->len; i++) {
        Finding *finding = findings->pdata[i];
        finding->chance = 0;
        for (unsigned turn = 0; turn < draws; turn++) {
            double lead = best[turn] - finding->surprise;
            finding->chance += (lead > 1e-9 ? 1 : lead > -1e-9 ? 0.5 : 0) / draws;
        }
    }
}

static int compare_splits(const void *left, const void *right) {
    const Split *a = left, *b = right;
    return a->reached != b->reached ? (a->reached > b->reached) - (a->reached < b->reached)
           : a->tests != b->tests   ? (a->tests > b->tests) - (a->tests < b->tests)
                                    : (a->cost > b->cost) - (a->cost < b->cost);
}

/* Keeps the cheapest of the splits that divide the tests alike. */
static void drop_repeats(GArray *splits) {
    g_array_sort(splits, compare_splits);
    Split *all = (Split *)splits->data;
    guint kept = 0;
    for (guint i = 0; i < splits->len; i++) {
        if (all[i].tests != all[i].reached &&
            (!kept || all[i].tests != all[kept - 1].tests || all[i].reached != all[kept - 1].reached)) {
            all[kept++] = all[i];
        }
    }
    g_array_set_size(splits, kept);
}

/* Gives each line what its whole function shows. */
static void measure_function(const Study *study, const GPtrArray *places, uint32_t watch) {
    const Place *call = study_place(study, EVENT_CALL, watch, 0),
                *result = study_place(study, EVENT_RETURN, watch, 0);
    const Place *thrown = study_place(study, EVENT_THROW, watch, 0);
    float most = NAN, chance = 1;
    for (guint p = 0; p < places->len; p++) {
        const Place *place = places->pdata[p];
        most = fmaxf(most, place->measures[MEASURE_ODD]);
        for (guint i = 0; i < place->findings->len; i++) {
            chance = fminf(chance, (float)g_array_index(place->findings, Finding, i).chance);
        }
    }
    for (guint p = 0; p < places->len; p++) {
        Place *place = places->pdata[p];
        if (place->event == EVENT_LINE) {
            float *measures = place->measures;
            measures[MEASURE_ODD_ARGUMENT] = call ? call->measures[MEASURE_ODD] : NAN;
            measures[MEASURE_ODD_RESULT] = result ? result->measures[MEASURE_ODD] : NAN;
            measures[MEASURE_ODD_IN_FUNCTION] = most;
            measures[MEASURE_CHANCE_IN_FUNCTION] = chance;
            measures[MEASURE_THROWS] =
                (float)mask_count(thrown ? thrown->reached & place->reached & FAILING_MASK : 0) /
                (float)MAX(mask_count(place->reached & FAILING_MASK), 1);
        }
    }
}

void study_find_traits(Study *self) {
#pragma omp parallel for schedule(dynamic)
    for (uint32_t watch = 0; watch < self->plan->watches->len; watch++) {
        g_autoptr(GArray) splits = g_array_new(false, false, sizeof(Split));
        g_autoptr(GPtrArray) places = g_ptr_array_new();
        Search search = {.splits = splits};
        for (unsigned i = 1; i <= MASK_BITS; i++) {
            search.log_factorials[i] = search.log_factorials[i - 1] + log(i);
        }
        for (guint p = 0; p < self->places->len; p++) {
            Place *place = self->places->pdata[p];
            if (place->watch == watch && place->reached & FAILING_MASK) {
                g_ptr_array_add(places, place);
                search_place(&search, self->plan, place);
            }
        }
        drop_repeats(splits);
        for (guint g = 0; g < self->plan->groups->len; g++) {
            judge_by_draws(&search, places, g_array_index(self->plan->groups, TestMask, g));
        }
        measure_function(self, places, watch);
    }
}
