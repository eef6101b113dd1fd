/* A set takes the smaller of its two forms when it is made, and each operation has a loop for either form. */
#include "base/index_set.h"

#include <glib.h>
#include <stdlib.h>
#include <string.h>

#include "base/bits.h"
#include "base/vectorized.h"

struct IndexSet {
    uint32_t count;
    uint32_t word_count; /* 0 where the payload is a sorted list */
    uint64_t payload[];
};

static const uint32_t *members(const IndexSet *self) {
    return (const uint32_t *)self->payload;
}

static size_t payload_size(size_t count, size_t word_count) {
    return word_count ? word_count * sizeof(uint64_t) : count * sizeof(uint32_t);
}

static IndexSet *allocate(size_t count, size_t word_count) {
    IndexSet *self = g_malloc(sizeof *self + payload_size(count, word_count));
    *self = (IndexSet){(uint32_t)count, (uint32_t)word_count};
    return self;
}

static bool list_is_smaller(size_t count, size_t word_count) {
    return count <= 2 * word_count;
}

IndexSet *index_set_from_bits(const uint64_t *words, size_t word_count) {
    while (word_count && !words[word_count - 1]) {
        word_count--;
    }
    size_t count = bits_count(words, word_count);
    IndexSet *self = allocate(count, list_is_smaller(count, word_count) ? 0 : word_count);
    if (self->word_count) {
        memcpy(self->payload, words, word_count * sizeof *words);
    } else {
        bits_list(words, word_count, (uint32_t *)self->payload);
    }
    return self;
}

static int compare_indices(const void *a, const void *b) {
    uint32_t left = *(const uint32_t *)a;
    uint32_t right = *(const uint32_t *)b;
    return (left > right) - (left < right);
}

IndexSet *index_set_from_list(const uint32_t *indices, size_t count) {
    if (count == 0) {
        return allocate(0, 0);
    }
    uint32_t largest = indices[0];
    uint32_t descents = 0;
    for (size_t i = 1; i < count; i++) {
        largest = MAX(largest, indices[i]);
        descents += indices[i] <= indices[i - 1];
    }
    size_t word_count = bits_words((size_t)largest + 1);
    bool bits_sort_faster = descents && word_count < 64 * count;
    if (bits_sort_faster || !list_is_smaller(count, word_count)) {
        g_autofree uint64_t *words = g_new0(uint64_t, word_count);
        for (size_t i = 0; i < count; i++) {
            bits_set(words, indices[i]);
        }
        return index_set_from_bits(words, word_count);
    }
    IndexSet *self = allocate(count, 0);
    uint32_t *list = memcpy(self->payload, indices, count * sizeof *indices);
    if (descents) {
        qsort(list, count, sizeof *list, compare_indices);
        self->count = 1;
        for (size_t i = 1; i < count; i++) {
            if (list[i] != list[self->count - 1]) {
                list[self->count++] = list[i];
            }
        }
    }
    return self;
}

size_t index_set_count(const IndexSet *self) {
    return self ? self->count : 0;
}

bool index_set_contains(const IndexSet *self, uint32_t index) {
    if (!self) {
        return false;
    }
    if (self->word_count) {
        return index / 64 < self->word_count && bits_test(self->payload, index);
    }
    return bsearch(&index, members(self), self->count, sizeof index, compare_indices);
}

size_t index_set_list(const IndexSet *self, uint32_t *indices) {
    if (index_set_count(self) == 0) {
        return 0;
    }
    if (self->word_count) {
        return bits_list(self->payload, self->word_count, indices);
    }
    memcpy(indices, members(self), self->count * sizeof *indices);
    return self->count;
}

void index_set_mark(const IndexSet *self, uint64_t *words) {
    if (self && self->word_count) {
        for (size_t i = 0; i < self->word_count; i++) {
            words[i] |= self->payload[i];
        }
        return;
    }
    for (size_t i = 0; i < index_set_count(self); i++) {
        bits_set(words, members(self)[i]);
    }
}

void index_set_fold(const IndexSet *self, uint64_t *words, size_t word_count) {
    if (self && self->word_count) {
        for (size_t i = 0; i < self->word_count; i++) {
            words[i & (word_count - 1)] ^= self->payload[i];
        }
        return;
    }
    for (size_t i = 0; i < index_set_count(self); i++) {
        words[members(self)[i] / 64 & (word_count - 1)] ^= (uint64_t)1 << members(self)[i] % 64;
    }
}

size_t index_set_count_common(const IndexSet *self, const uint64_t *words) {
    if (self && self->word_count) {
        return bits_count_common(self->payload, words, self->word_count);
    }
    size_t common = 0;
    for (size_t i = 0; i < index_set_count(self); i++) {
        common += bits_test(words, members(self)[i]);
    }
    return common;
}

/* Bit sets are summed as binary counters laid on their side: plane p holds bit p of 64 counts per word. */
enum { PLANES = 8, PLANE_CAPACITY = (1 << PLANES) - 1 };

VECTORIZED static void planes_add(uint64_t *restrict planes, size_t stride, const IndexSet *set) {
    const uint64_t *restrict words = set->payload;
    size_t word_count = set->word_count;
#pragma omp simd
    for (size_t i = 0; i < word_count; i++) {
        uint64_t carry = words[i];
        for (size_t plane = 0; plane < PLANES; plane++) {
            uint64_t before = planes[plane * stride + i];
            planes[plane * stride + i] = before ^ carry;
            carry &= before;
        }
    }
}

static void planes_drain(uint64_t *planes, size_t stride, uint32_t *counts) {
    for (size_t plane = 0; plane < PLANES; plane++) {
        for (size_t i = 0; i < stride; i++) {
            for (uint64_t *word = &planes[plane * stride + i]; *word; *word &= *word - 1) {
                counts[i * 64 + __builtin_ctzll(*word)] += 1U << plane;
            }
        }
    }
}

void index_sets_tally(const IndexSet *const *sets, size_t set_count, uint32_t *counts, size_t universe) {
    size_t stride = bits_words(universe);
    g_autofree uint64_t *planes = g_new0(uint64_t, PLANES * stride);
    size_t held = 0;
    for (size_t s = 0; s < set_count; s++) {
        const IndexSet *set = sets[s];
        if (set && set->word_count) {
            planes_add(planes, stride, set);
            if (++held % PLANE_CAPACITY == 0) {
                planes_drain(planes, stride, counts);
            }
            continue;
        }
        for (size_t i = 0, count = index_set_count(set); i < count; i++) {
            counts[members(set)[i]]++;
        }
    }
    planes_drain(planes, stride, counts);
}
