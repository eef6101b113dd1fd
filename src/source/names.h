/* Interned names: within a project, equal names are the same pointer. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

typedef const char *Name;
typedef struct Names Names;

Names *names_new(void);
void names_free(Names *self);

/* Returns the one copy of `text`. Safe to call from several threads. */
Name names_intern(Names *self, const char *text);

/* Returns the name `prefix.last`, or `last` if the prefix is NULL or empty. */
Name names_join(Names *self, const char *prefix, const char *last);

/* A distinct token text that one thread has met. `stamp` is the caller's, for counting distinct tokens. */
typedef struct {
    Name name;
    unsigned length, hash, stamp;
} Spelling;

/* One thread's view of the names, which takes no lock for a text that it has seen before. */
typedef struct NameCache NameCache;

NameCache *name_cache_new(Names *names);
void name_cache_free(NameCache *self);

/* Returns the entry for `length` bytes of `text`. It lives as long as the cache. */
Spelling *name_cache_find(NameCache *self, const char *text, size_t length);

/* Returns the part of a dotted name after its last dot. */
const char *name_last_part(const char *name);

/* Tells whether `word` is one of `words`, which spaces separate. */
bool words_hold(const char *words, const char *word);
