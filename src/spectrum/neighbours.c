#include "spectrum/neighbours.h"

#include "base/bits.h"

static void find_nearest(const Spectrum *spectrum, const GArray *passing, const IndexSet *row, size_t k,
                         uint32_t *nearest) {
    g_autofree uint64_t *words = g_new0(uint64_t, bits_words(spectrum->element_count));
    g_autofree size_t *distances = g_new(size_t, k);
    for (size_t i = 0; i < k; i++) {
        nearest[i] = NO_INDEX;
        distances[i] = SIZE_MAX;
    }
    index_set_mark(row, words);
    size_t size = index_set_count(row);
    for (guint i = 0; i < passing->len; i++) {
        uint32_t test = g_array_index(passing, uint32_t, i);
        const IndexSet *other = spectrum->tests[test].elements;
        size_t other_size = index_set_count(other);
        if (MAX(size, other_size) - MIN(size, other_size) >= distances[k - 1]) {
            continue;
        }
        size_t distance = size + other_size - 2 * index_set_count_common(other, words);
        for (size_t place = k; place > 0 && distance < distances[place - 1]; place--) {
            if (place < k) {
                nearest[place] = nearest[place - 1];
                distances[place] = distances[place - 1];
            }
            nearest[place - 1] = test;
            distances[place - 1] = distance;
        }
    }
}

uint32_t *neighbours_find(const Spectrum *spectrum, const uint32_t *tests, size_t test_count,
                          const GArray *passing, size_t k) {
    uint32_t *nearest = g_new(uint32_t, test_count * k);
#pragma omp parallel for schedule(dynamic, 4) if (test_count * passing->len > 100000)
    for (size_t i = 0; i < test_count; i++) {
        find_nearest(spectrum, passing, spectrum->tests[tests[i]].elements, k, nearest + i * k);
    }
    return nearest;
}
