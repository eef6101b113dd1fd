/* How each language spells what a mutation may add. In a template, $ stands for the code that it is put
 * around. Lists of templates end in NULL, and the likeliest comes first. */
#pragma once

#include "source/syntax/tree.h"

typedef struct {
    const char *negation, *and, * or ; /* templates for the first; the others with their spaces */
    const char *yes, *no, *null;
    const char *is_null, *is_not_null;
    const char *open_if, *close_if; /* the lines before and after a guarded statement; the last may be NULL */
    const char *end;                /* of a statement */
    const char *throw;              /* takes a new exception; NULL where there are none */
    bool has_types;
    const char *const *edge_cases; /* conditions on a value that are often forgotten */
    const char *const *defaults;   /* results for such cases */
    const char *const *wrappers;   /* calls that are often forgotten around a value */
    const char *const
        *relatives; /* groups of functions that are taken for each other, with spaces between them */
} Dialect;

const Dialect *dialect_of(SyntaxLanguage language);

/* The template with `code` for each $. */
char *dialect_fill(const char *template, const char *code);
