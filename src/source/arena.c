/* The bump allocator. Blocks grow with the arena, so a small file wastes little. */
#include "source/arena.h"

#include <glib.h>
#include <string.h>

enum { SMALLEST_BLOCK = 4096, LARGEST_BLOCK = 1 << 20, ALIGNMENT = 8 };

struct ArenaBlock {
    struct ArenaBlock *next;
    char bytes[];
};

void *arena_alloc(Arena *self, size_t size) {
    size = (size + ALIGNMENT - 1) & ~(size_t)(ALIGNMENT - 1);
    if (size > self->left || !self->free) {
        size_t capacity = MAX(size, CLAMP(self->total / 4, SMALLEST_BLOCK, LARGEST_BLOCK));
        struct ArenaBlock *block = g_malloc0(sizeof *block + capacity);
        block->next = self->blocks;
        *self = (Arena){block, block->bytes, capacity, self->total + capacity};
    }
    void *bytes = self->free;
    self->free += size;
    self->left -= size;
    return bytes;
}

void *arena_copy(Arena *self, const void *data, size_t size) {
    void *copy = arena_alloc(self, size);
    return size ? memcpy(copy, data, size) : copy;
}

void arena_clear(Arena *self) {
    while (self->blocks) {
        struct ArenaBlock *next = self->blocks->next;
        g_free(self->blocks);
        self->blocks = next;
    }
    *self = (Arena){0};
}
