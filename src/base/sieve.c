/* Makes room for a sieve's bits, and reads its members back in order, which leaves it empty for the next
 * batch. */
#include "base/sieve.h"

#include <glib.h>
#include <string.h>

#include "base/vectorized.h"

void sieve_reserve(Sieve *self, size_t limit) {
    size_t blocks = bits_words(limit) / SIEVE_BLOCK_WORDS + 1;
    if (blocks > self->blocks) {
        sieve_clear(self);
        *self = (Sieve){g_new0(uint64_t, blocks * SIEVE_BLOCK_WORDS), g_new0(bool, blocks), blocks};
    }
}

void sieve_clear(Sieve *self) {
    g_free(self->words);
    g_free(self->touched);
}

VECTORIZED size_t sieve_drain(Sieve *self, uint32_t *indices) {
    size_t count = 0;
    for (bool *at = self->touched, *end = at + self->blocks; (at = memchr(at, true, end - at));) {
        size_t first = (at - self->touched) * SIEVE_BLOCK_WORDS;
        for (size_t i = first; i < first + SIEVE_BLOCK_WORDS; i++) {
            for (uint64_t word = self->words[i]; word; word &= word - 1) {
                indices[count++] = (uint32_t)(i * 64 + __builtin_ctzll(word));
            }
            self->words[i] = 0;
        }
        *at++ = false;
    }
    return count;
}
