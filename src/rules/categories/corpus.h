/* The texts of one raw column, as tokens. */
#pragma once

#include "rules/categories/raw_values.h"
#include "rules/categories/tokens.h"

typedef struct {
    const RawColumn *column;
    size_t tests;
    size_t texts; /* how many of the tests have a text */
    Vocabulary *vocabulary;
    GArray *tokens;
    size_t *starts; /* test i has tokens[starts[i] .. starts[i + 1]) */
} Corpus;

/* Borrows `column`. */
Corpus *corpus_new(const RawColumn *column, size_t tests);
void corpus_free(Corpus *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Corpus, corpus_free)

static inline const Token *corpus_tokens(const Corpus *self) {
    return (const Token *)(void *)self->tokens->data;
}

/* Per test, how many texts hold its rarest run of `length` tokens, all numbers being alike; NAN if it has no
 * text. Malformed inputs score low, whatever their language. Free with g_free. */
double *corpus_rarity(const Corpus *self, size_t length);
