/* An immutable set of indices, held as a bit set or as a sorted list, whichever is smaller.
 * It is one allocation, freed with g_free. NULL is the empty set for every reader. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct IndexSet IndexSet;

IndexSet *index_set_from_bits(const uint64_t *words, size_t word_count);

/* The indices may come in any order and repeat. */
IndexSet *index_set_from_list(const uint32_t *indices, size_t count);

size_t index_set_count(const IndexSet *self);
bool index_set_contains(const IndexSet *self, uint32_t index);

/* Writes the members in ascending order and returns how many there are. */
size_t index_set_list(const IndexSet *self, uint32_t *indices);

/* Sets the members' bits in `words`, which must reach past the largest. */
void index_set_mark(const IndexSet *self, uint64_t *words);

/* Flips, for each member, the bit of `words` that it comes to when they wrap around. `word_count` is a power
 * of two. */
void index_set_fold(const IndexSet *self, uint64_t *words, size_t word_count);

/* How many members have their bit set in `words`, which must reach past the largest. */
size_t index_set_count_common(const IndexSet *self, const uint64_t *words);

/* Adds to counts[i] the number of the sets that hold i. Every member is below `universe`. */
void index_sets_tally(const IndexSet *const *sets, size_t set_count, uint32_t *counts, size_t universe);
