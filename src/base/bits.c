/* Counts, lists and transposes the members of bit sets, a word at a time. */
#include "base/bits.h"

#include "base/vectorized.h"

VECTORIZED size_t bits_count(const uint64_t *words, size_t word_count) {
    size_t count = 0;
    for (size_t i = 0; i < word_count; i++) {
        count += __builtin_popcountll(words[i]);
    }
    return count;
}

VECTORIZED size_t bits_count_common(const uint64_t *a, const uint64_t *b, size_t word_count) {
    size_t count = 0;
    for (size_t i = 0; i < word_count; i++) {
        count += __builtin_popcountll(a[i] & b[i]);
    }
    return count;
}

VECTORIZED size_t bits_list(const uint64_t *words, size_t word_count, uint32_t *indices) {
    size_t count = 0;
    for (size_t i = 0; i < word_count; i++) {
        for (uint64_t word = words[i]; word; word &= word - 1) {
            indices[count++] = (uint32_t)(i * 64 + __builtin_ctzll(word));
        }
    }
    return count;
}

VECTORIZED void bits_transpose(uint64_t square[64]) {
    uint64_t mask = 0xffffffffU;
#pragma GCC unroll 6
    for (unsigned width = 32; width; width /= 2, mask ^= mask << width) {
        for (unsigned block = 0; block < 64; block += 2 * width) {
            for (unsigned row = block; row < block + width; row++) {
                uint64_t swapped = ((square[row] >> width) ^ square[row + width]) & mask;
                square[row] ^= swapped << width;
                square[row + width] ^= swapped;
            }
        }
    }
}
