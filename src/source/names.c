/* The shared table of names, and the per-thread cache that keeps readers off its lock. */
#include "source/names.h"

#include "source/arena.h"

#include <glib.h>
#include <string.h>

struct Names {
    GMutex lock;
    GStringChunk *texts;
};

struct NameCache {
    Names *names;
    GHashTable *spellings;
    GString *scratch;
    Arena arena;
};

Names *names_new(void) {
    Names *self = g_new0(Names, 1);
    g_mutex_init(&self->lock);
    self->texts = g_string_chunk_new(1 << 16);
    return self;
}

void names_free(Names *self) {
    g_string_chunk_free(self->texts);
    g_mutex_clear(&self->lock);
    g_free(self);
}

Name names_intern(Names *self, const char *text) {
    g_mutex_lock(&self->lock);
    Name name = g_string_chunk_insert_const(self->texts, text);
    g_mutex_unlock(&self->lock);
    return name;
}

Name names_join(Names *self, const char *prefix, const char *last) {
    if (!prefix || !*prefix) {
        return names_intern(self, last);
    }
    g_autofree char *joined = g_strconcat(prefix, ".", last, NULL);
    return names_intern(self, joined);
}

static guint spelling_hash(gconstpointer spelling) {
    return ((const Spelling *)spelling)->hash;
}

static gboolean spelling_equal(gconstpointer left, gconstpointer right) {
    const Spelling *a = left, *b = right;
    return a->length == b->length && memcmp(a->name, b->name, a->length) == 0;
}

NameCache *name_cache_new(Names *names) {
    NameCache *self = g_new0(NameCache, 1);
    self->names = names;
    self->spellings = g_hash_table_new(spelling_hash, spelling_equal);
    self->scratch = g_string_new(NULL);
    return self;
}

void name_cache_free(NameCache *self) {
    g_hash_table_unref(self->spellings);
    g_string_free(self->scratch, TRUE);
    arena_clear(&self->arena);
    g_free(self);
}

Spelling *name_cache_find(NameCache *self, const char *text, size_t length) {
    Spelling wanted = {.name = text, .hash = 2166136261U};
    for (; wanted.length < length && text[wanted.length]; wanted.length++) {
        wanted.hash = (wanted.hash ^ (unsigned char)text[wanted.length]) * 16777619U;
    }
    Spelling *found = g_hash_table_lookup(self->spellings, &wanted);
    if (found) {
        return found;
    }
    g_string_append_len(g_string_truncate(self->scratch, 0), text, wanted.length);
    wanted.name = names_intern(self->names, self->scratch->str);
    found = arena_copy(&self->arena, &wanted, sizeof wanted);
    g_hash_table_add(self->spellings, found);
    return found;
}

const char *name_last_part(const char *name) {
    const char *dot = strrchr(name, '.');
    return dot ? dot + 1 : name;
}

bool words_hold(const char *words, const char *word) {
    size_t length = strlen(word);
    for (const char *at = words; length && (at = strstr(at, word)); at++) {
        if ((at == words || at[-1] == ' ') && (at[length] == ' ' || !at[length])) {
            return true;
        }
    }
    return false;
}
