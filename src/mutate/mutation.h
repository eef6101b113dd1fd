/* Small changes to one line of source, of the kinds that real fixes and real slips are made of.
 *
 * A mutation is one such change, and a mutant is the program with it. Mutations are found on the syntax tree
 * and know little of types, so some do not compile. */
#pragma once

#include "source/syntax/tree.h"

typedef enum {
    MUTATION_OPERATOR,
    MUTATION_CONDITION,
    MUTATION_LITERAL,
    MUTATION_VARIABLE,
    MUTATION_LOOKALIKE, /* a field, named constant, text or result from a line nearby */
    MUTATION_CALL,
    MUTATION_ARGUMENT,
    MUTATION_DROPPED,
    MUTATION_STATEMENT, /* one that is added, moved or replaced */
    MUTATION_GUARD,
    MUTATION_KINDS
} MutationKind;

/* One word, such as "operator". */
const char *mutation_kind_name(MutationKind kind);

typedef struct {
    MutationKind kind;
    uint32_t line;       /* that it was made for */
    uint32_t start, end; /* the bytes that it replaces; equal where it adds statements */
    char *text;
    float weight; /* how like a real fix it is: 1 for the likeliest, such as < for <= */

    /* A scout has the same effect without a condition, and so tells whether any condition is worth trying. */
    uint32_t scout; /* the mutation_key of this one's scout, or 0 */
} Mutation;

/* A hash of the change that it makes. */
uint32_t mutation_key(const Mutation *self);

/* What the failing tests tell of the fix. Each is a list of strings, or NULL. */
typedef struct {
    GPtrArray *conditions; /* expressions that are true at the line when the tests fail */
    GPtrArray *texts;      /* that the tests expect or got, without quotes; the most telling first */
    GPtrArray *numbers;    /* likewise */
    GPtrArray *exceptions; /* the names of those that they expect or met */
    GPtrArray *messages;   /* that they expect of an exception, without quotes */
    GPtrArray *names;      /* of fields and keys that the failures name */
} MutationHints;

/* The distinct Mutations of the code that starts on the line, the weightiest first. `hints` may be NULL. */
GArray *mutations_of_line(const SyntaxTree *tree, uint32_t line, const MutationHints *hints);

/* The whole text with the mutation. A line that it leaves blank is removed. */
GString *mutation_apply(const Mutation *self, const SyntaxTree *tree);

/* The mutation as a unified diff, for `patch -p1` in the folder that `path` is relative to. */
GString *mutation_diff(const Mutation *self, const SyntaxTree *tree, const char *path);
