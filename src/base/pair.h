/* Numbers pairs of integers, such as a file and a line, in a GHashTable that allocates nothing for a key. */
#pragma once

#include "base/error.h"

/* `ids` is a table with direct hashing. If the pair is new, gives it the id `next` and returns true. Either
 * way, sets `id` to the pair's. */
static inline bool pair_intern(GHashTable *ids, uint32_t high, uint32_t low, uint32_t next, uint32_t *id) {
    G_STATIC_ASSERT(sizeof(void *) == sizeof(uint64_t));
    /* The low half is the hash, so the high one is mixed into it, reversibly, by the golden ratio. */
    void *key = (void *)(uintptr_t)((uint64_t)high << 32 | (low ^ high * 0x9e3779b1U));
    void *known = g_hash_table_lookup(ids, key);
    *id = known ? GPOINTER_TO_UINT(known) - 1 : next;
    if (!known) {
        g_hash_table_insert(ids, key, GUINT_TO_POINTER(next + 1));
    }
    return !known;
}
