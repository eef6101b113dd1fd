/* Two tests differ in at least as many elements as their folded sets do, and those are quick to compare. So
 * only the few passing tests that this bound leaves open are compared in full. */
#include "spectrum/neighbours.h"

#include "base/bits.h"
#include "base/vectorized.h"

enum { FOLD_WORDS = 16 };

typedef struct {
    uint64_t words[FOLD_WORDS];
} Fold;

typedef struct {
    const Spectrum *spectrum;
    const uint32_t *tests;
    size_t count;
    Fold *folds;
} Candidates;

/* The `k` least distances so far, ascending, and their tests. */
typedef struct {
    size_t k;
    uint32_t *tests, *distances;
} Shortlist;

static void shortlist_empty(Shortlist self) {
    for (size_t i = 0; i < self.k; i++) {
        self.tests[i] = NO_INDEX;
        self.distances[i] = UINT32_MAX;
    }
}

static void shortlist_offer(Shortlist self, uint32_t test, uint32_t distance) {
    for (size_t place = self.k; place > 0 && distance < self.distances[place - 1]; place--) {
        if (place < self.k) {
            self.tests[place] = self.tests[place - 1];
            self.distances[place] = self.distances[place - 1];
        }
        self.tests[place - 1] = test;
        self.distances[place - 1] = distance;
    }
}

VECTORIZED static void bound_distances(const Candidates *candidates, const IndexSet *row, uint32_t *bounds) {
    Fold own = {0};
    index_set_fold(row, own.words, FOLD_WORDS);
    for (size_t i = 0; i < candidates->count; i++) {
        uint32_t differing = 0;
        for (size_t word = 0; word < FOLD_WORDS; word++) {
            differing += __builtin_popcountll(own.words[word] ^ candidates->folds[i].words[word]);
        }
        bounds[i] = differing;
    }
}

static uint32_t distance_to(const Test *test, const uint64_t *words, size_t size) {
    return (uint32_t)(size + index_set_count(test->elements) -
                      2 * index_set_count_common(test->elements, words));
}

static void find_nearest(const Candidates *candidates, const IndexSet *row, Shortlist nearest) {
    const Test *tests = candidates->spectrum->tests;
    g_autofree uint64_t *words = g_new0(uint64_t, bits_words(candidates->spectrum->element_count));
    index_set_mark(row, words);
    size_t size = index_set_count(row);
    g_autofree uint32_t *bounds = g_new(uint32_t, candidates->count);
    bound_distances(candidates, row, bounds);

    /* Those that look nearest show how far the nearest can be. */
    shortlist_empty(nearest);
    for (size_t i = 0; i < candidates->count; i++) {
        shortlist_offer(nearest, candidates->tests[i], bounds[i]);
    }
    uint32_t farthest = 0;
    for (size_t i = 0; i < MIN(nearest.k, candidates->count); i++) {
        uint32_t distance = distance_to(&tests[nearest.tests[i]], words, size);
        farthest = MAX(farthest, distance);
    }

    shortlist_empty(nearest);
    for (size_t i = 0; i < candidates->count; i++) {
        if (bounds[i] <= farthest && bounds[i] < nearest.distances[nearest.k - 1]) {
            uint32_t test = candidates->tests[i];
            shortlist_offer(nearest, test, distance_to(&tests[test], words, size));
        }
    }
}

uint32_t *neighbours_find(const Spectrum *spectrum, const uint32_t *tests, size_t test_count,
                          const GArray *passing, size_t k) {
    g_autofree Fold *folds = g_new0(Fold, passing->len);
    Candidates candidates = {spectrum, (const uint32_t *)passing->data, passing->len, folds};
    for (size_t i = 0; i < candidates.count; i++) {
        index_set_fold(spectrum->tests[candidates.tests[i]].elements, folds[i].words, FOLD_WORDS);
    }
    uint32_t *nearest = g_new(uint32_t, test_count * k);
    g_autofree uint32_t *distances = g_new(uint32_t, test_count * k);
#pragma omp parallel for schedule(dynamic, 4) if (test_count * passing->len > 100000)
    for (size_t i = 0; i < test_count; i++) {
        find_nearest(&candidates, spectrum->tests[tests[i]].elements,
                     (Shortlist){k, nearest + i * k, distances + i * k});
    }
    return nearest;
}
