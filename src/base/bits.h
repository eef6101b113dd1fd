/* Plain arrays of 64-bit words used as bit sets. Bits past the last member are zero. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

static inline size_t bits_words(size_t bits) {
    return (bits + 63) / 64;
}

static inline bool bits_test(const uint64_t *words, size_t index) {
    return (words[index / 64] >> (index % 64)) & 1;
}

static inline void bits_set(uint64_t *words, size_t index) {
    words[index / 64] |= (uint64_t)1 << (index % 64);
}

size_t bits_count(const uint64_t *words, size_t word_count);
size_t bits_count_common(const uint64_t *a, const uint64_t *b, size_t word_count);

/* Writes the set bits' indices in ascending order and returns how many there are. */
size_t bits_list(const uint64_t *words, size_t word_count, uint32_t *indices);

/* Turns a square of 64 x 64 bits about its diagonal. */
void bits_transpose(uint64_t square[64]);
