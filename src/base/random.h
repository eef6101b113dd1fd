/* A seeded generator (SplitMix64) that is cheap enough to give each tree, fold or chain its own. */
#pragma once

#include <stddef.h>
#include <stdint.h>

typedef struct {
    uint64_t state;
} Random;

/* Also serves as a hash of one word. */
static inline uint64_t random_mix(uint64_t x) {
    x = (x ^ (x >> 30)) * 0xbf58476d1ce4e5b9U;
    x = (x ^ (x >> 27)) * 0x94d049bb133111ebU;
    return x ^ (x >> 31);
}

/* Different streams of one seed are independent. */
static inline Random random_seeded(uint64_t seed, uint64_t stream) {
    return (Random){random_mix(random_mix(seed + 1) + stream)};
}

static inline uint64_t random_next(Random *self) {
    return random_mix(self->state += 0x9e3779b97f4a7c15U);
}

/* Uniform in [0, bound). */
static inline uint32_t random_below(Random *self, uint32_t bound) {
    return (uint32_t)(((random_next(self) >> 32) * bound) >> 32);
}

/* Uniform in [0, 1). */
static inline double random_unit(Random *self) {
    return (double)(random_next(self) >> 11) * 0x1p-53;
}

static inline void random_shuffle(Random *self, uint32_t *items, size_t count) {
    for (size_t i = count; i > 1; i--) {
        uint32_t other = random_below(self, (uint32_t)i);
        uint32_t last = items[i - 1];
        items[i - 1] = items[other];
        items[other] = last;
    }
}
