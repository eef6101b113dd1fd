/* A trait is a choice in a category of the values at one place, such as "`text` is empty" or "`i` equals the
 * length of `row`". A test has it if any of its visits does. */
#pragma once

#include "experiment/values/study.h"

typedef enum {
    TRAIT_NULL,
    TRAIT_NOT_NULL,
    TRAIT_TYPE,
    TRAIT_TRUE,
    TRAIT_FALSE,
    TRAIT_CONSTANT,
    TRAIT_EMPTY,
    TRAIT_NOT_EMPTY,
    TRAIT_NEGATIVE,
    TRAIT_ZERO,
    TRAIT_POSITIVE,
    TRAIT_NOT_FINITE,
    TRAIT_FRACTION,
    TRAIT_SAME,
    TRAIT_LESS,
    TRAIT_SINGLE,
    TRAIT_SEVERAL,
    TRAIT_NON_ASCII,
    TRAIT_CAPITAL,
    TRAIT_DIGIT,
    TRAIT_AT_LEAST,
    TRAIT_AT_MOST,
    TRAIT_LONG,
    TRAIT_NUMBER,
    TRAIT_HAS,
    TRAIT_STARTS,
    TRAIT_ENDS,
    TRAIT_TEXT,
    TRAIT_RULE, /* on several arguments */
    TRAIT_KINDS
} TraitKind;

typedef struct {
    TraitKind kind;
    const SeenValue *value; /* one that has it, from the test of the lowest bit */
    const SeenValue *other; /* what `value` is compared with, or NULL */
    char character;         /* that it has, or starts or ends with */
    TestMask tests;
    const char *words; /* of a TRAIT_RULE */
} Trait;

/* The Traits of the place's visits. */
GArray *traits_at(const Place *place);

/* How much evidence, in nats, it takes to make up for there being many traits of this kind. */
double trait_cost(const Trait *self);

/* Tells whether it is of a kind that any test has some of, such as a rare character or an exact value. */
bool trait_is_incidental(const Trait *self);

/* Tells whether its wording gives away some of the value's text. */
bool trait_quotes_text(const Trait *self);

/* "`text` is empty". */
char *trait_words(const Trait *self, SyntaxLanguage language);

/* The same as an expression of the language, or NULL where there is no simple one. */
char *trait_expression(const Trait *self, SyntaxLanguage language);

/* The value as the language would write it: `"a\n"`, `None`, `<list of 3>`. */
char *value_literal(const SeenValue *value, SyntaxLanguage language);
