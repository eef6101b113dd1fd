/* Sorts batches of indices by scattering them as bits, which beats comparing on the thousands of lines that a
 * test runs. Only the blocks that a batch touched are read back, so a small one is cheap in a large range. */
#pragma once

#include "base/bits.h"

enum { SIEVE_BLOCK_WORDS = 8 };

typedef struct {
    uint64_t *words;
    bool *touched; /* per block */
    size_t blocks;
} Sieve;

/* Makes room for indices below `limit` in an empty sieve, which starts out as {0}. */
void sieve_reserve(Sieve *self, size_t limit);
void sieve_clear(Sieve *self);

static inline void sieve_add(const Sieve *self, uint32_t index) {
    bits_set(self->words, index);
    self->touched[index / 64 / SIEVE_BLOCK_WORDS] = true;
}

/* Empties the sieve. Writes its distinct indices in ascending order and returns how many there are. */
size_t sieve_drain(Sieve *self, uint32_t *indices);
