/* A pool with a free list for each size class. tree-sitter's allocator hooks take no context, so the pool is
 * a thread-local variable. */
#include "source/parse_memory.h"

#include <glib.h>
#include <string.h>
#include <tree_sitter/api.h>

/* Sizes go up in steps to LARGEST_STEPPED, and double after it. */
enum {
    STEP = 16,
    LARGEST_STEPPED = 512,
    STEPPED_CLASSES = LARGEST_STEPPED / STEP,
    SIZE_CLASSES = STEPPED_CLASSES + 64,
    CHUNK = 64 << 10
};

/* The word before each block: its size class while in use, the next of its list while free. */
typedef union Header {
    size_t size_class;
    union Header *next;
} Header;

static _Thread_local struct {
    Header *free[SIZE_CLASSES];
    GSList *chunks;
    char *unused;
    size_t left;
    unsigned users;
} pool;

static size_t size_of_class(size_t size_class) {
    return size_class < STEPPED_CLASSES ? (size_class + 1) * STEP
                                        : (size_t)1 << (size_class - STEPPED_CLASSES);
}

static Header *carve(size_t size) {
    if (size > pool.left) {
        pool.left = MAX(size, CHUNK);
        pool.unused = g_malloc(pool.left);
        pool.chunks = g_slist_prepend(pool.chunks, pool.unused);
    }
    pool.left -= size;
    pool.unused += size;
    return (Header *)(pool.unused - size);
}

static void *pool_malloc(size_t size) {
    size_t last_byte = size + sizeof(Header) - 1;
    size_t size_class =
        last_byte < LARGEST_STEPPED ? last_byte / STEP : STEPPED_CLASSES + g_bit_storage(last_byte);
    Header *header = pool.free[size_class];
    if (header) {
        pool.free[size_class] = header->next;
    } else {
        header = carve(size_of_class(size_class));
    }
    header->size_class = size_class;
    return header + 1;
}

static void *pool_calloc(size_t count, size_t size) {
    return memset(pool_malloc(count * size), 0, count * size);
}

static void pool_free(void *block) {
    if (block) {
        Header *header = (Header *)block - 1;
        Header **list = &pool.free[header->size_class];
        header->next = *list;
        *list = header;
    }
}

static void *pool_realloc(void *block, size_t size) {
    if (!block) {
        return pool_malloc(size);
    }
    size_t room = size_of_class(((Header *)block)[-1].size_class) - sizeof(Header);
    if (size <= room) {
        return block;
    }
    void *larger = memcpy(pool_malloc(size), block, room);
    pool_free(block);
    return larger;
}

void parse_memory_begin(void) {
    static gsize is_hooked;
    if (g_once_init_enter(&is_hooked)) {
        ts_set_allocator(pool_malloc, pool_calloc, pool_realloc, pool_free);
        g_once_init_leave(&is_hooked, 1);
    }
    pool.users++;
}

void parse_memory_end(void) {
    if (--pool.users) {
        return;
    }
    g_slist_free_full(pool.chunks, g_free);
    memset(&pool, 0, sizeof pool);
}
