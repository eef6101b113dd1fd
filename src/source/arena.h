/* A bump allocator for the many small parts of a source model, which all die together. */
#pragma once

#include <stddef.h>

/* Zero-initialise it. Not for use by two threads at once. */
typedef struct {
    struct ArenaBlock *blocks;
    char *free;
    size_t left;
    size_t total;
} Arena;

/* Returns `size` zeroed bytes, aligned for pointers and doubles, that live until arena_clear. */
void *arena_alloc(Arena *self, size_t size);

/* Returns a copy of `size` bytes of `data`. */
void *arena_copy(Arena *self, const void *data, size_t size);

/* Frees everything allocated from the arena, which can then be used again. */
void arena_clear(Arena *self);

#define arena_new(arena, Type, count) ((Type *)arena_alloc((arena), sizeof(Type) * (count)))
