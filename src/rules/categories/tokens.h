/* Texts as tokens, and phrases that match runs of them. A token is a word, a number, one other character, or
 * the end of a line; blank space and empty lines do not count. A phrase is written with a space between its
 * parts: literal tokens, "<end>" for the end of a line, and the classes of numbers below. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

/* Only this much of a text is looked at. */
enum { TOKENS_MAX_BYTES = 16 << 10 };

typedef enum {
    SYMBOL_NUMBER,
    SYMBOL_NEGATIVE,
    SYMBOL_ZERO,
    SYMBOL_POSITIVE,
    SYMBOL_FRACTION,
    SYMBOL_SMALLER, /* than the number before it on its line */
    SYMBOL_SAME,
    SYMBOL_LARGER,
    SYMBOL_END, /* the first that is no class of numbers */
} Symbol;

typedef struct {
    uint32_t symbol;  /* SYMBOL_NUMBER, SYMBOL_END, or a later one for each spelling */
    uint32_t classes; /* of a number: a bit per Symbol that it belongs to */
    double number;
} Token;

/* Numbers the spellings of tokens. */
typedef struct Vocabulary Vocabulary;
Vocabulary *vocabulary_new(void);
void vocabulary_free(Vocabulary *self);

const char *vocabulary_spelling(const Vocabulary *self, uint32_t symbol);

/* Appends the tokens of `text` to `tokens`. Unless there are none, the last is a SYMBOL_END. */
void tokens_append(GArray *tokens, Vocabulary *vocabulary, const char *text);

/* The parts of `phrase`, as tokens. A literal number matches that value only. */
GArray *phrase_parse(Vocabulary *vocabulary, const char *phrase);

typedef struct {
    size_t count;
    double largest; /* of the numbers that end a match; 0 if there is none */
} Matches;

Matches phrase_match(const GArray *phrase, const GArray *tokens);
