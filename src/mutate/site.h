/* A site is the line that is being mutated, with what the families of mutations need to know of it.
 * Strings that the functions here return live as long as the site. */
#pragma once

#include "mutate/dialect.h"
#include "mutate/mutation.h"
#include "source/syntax/outline.h"

typedef struct {
    const SyntaxTree *tree;
    const Dialect *dialect;
    MutationHints hints; /* no list is NULL */
    uint32_t line;
    NodeRange nodes;
    const SyntaxNode *function; /* the innermost that has a name, or NULL */
    GArray *found;              /* Mutation */
    GPtrArray *strings;
    uint32_t scout; /* of the mutations that are being added, or 0 */
} Site;

/* Takes over `text`, and returns it. */
const char *site_keep(Site *self, char *text);

#define site_format(self, ...) site_keep(self, g_strdup_printf(__VA_ARGS__))

const char *site_text(Site *self, const SyntaxNode *node);
const char *site_fill(Site *self, const char *template, const char *code);

/* The node's text, in brackets unless it binds more tightly than any operator. */
const char *site_operand(Site *self, const SyntaxNode *node);

/* The opposite of a condition. */
const char *site_negate(Site *self, const char *condition);

/* Each adds a mutation, and returns its key. */
uint32_t site_replace(Site *self, MutationKind kind, float weight, const SyntaxNode *node, const char *text);
uint32_t site_replace_bytes(Site *self, MutationKind kind, float weight, uint32_t start, uint32_t end,
                            const char *text);

/* Tells whether the code holds a name that the failure names. */
bool site_is_named(const Site *self, const SyntaxNode *code);

/* Tells whether one of the code's tokens is spelt as `name` is. */
bool code_mentions(const SyntaxNode *code, const SyntaxNode *name);

/* names.c: `self`, `this` or `cls`; and the name of a constant. */
bool name_is_self(const SyntaxNode *node);
bool name_is_in_capitals(const SyntaxNode *name);

/* Tells whether the node defines a local variable or parameter that its function never reads. */
bool variable_is_unread(const SyntaxNode *definition);

/* conditions.c: `a and b` or `a or b`. */
bool is_connective(const SyntaxNode *node);

/* The `a` of `a.b`, `a->b` or `a.b()`, given the `b`; NULL for any other node. */
const SyntaxNode *member_receiver(const SyntaxNode *member);

/* lookalikes.c: code that could stand in the place of `node`. */
typedef bool (*Likeness)(const SyntaxNode *node, const SyntaxNode *other);

/* Up to `most` nodes of `scope` that `is_alike` accepts, each spelt differently from `node` and from the
 * rest. The nearest and most alike in spelling come first, after any that the failure names or nothing reads.
 */
GPtrArray *lookalikes_of(const Site *self, const SyntaxNode *node, const SyntaxNode *scope, Likeness is_alike,
                         unsigned most);

/* The Likeness of a variable that has its value by then, and that nothing reads. */
bool is_unread_before(const SyntaxNode *node, const SyntaxNode *other);

/* Replaces `node` with each of them. The first has `weight`, and the later ones less. */
void site_replace_with_lookalikes(Site *self, MutationKind kind, float weight, const SyntaxNode *node,
                                  const SyntaxNode *scope, Likeness is_alike, unsigned most);

/* types.c: what a declaration in the function says of a variable. */
typedef enum { SORT_UNKNOWN, SORT_NUMBER, SORT_TRUTH, SORT_POINTER, SORT_OBJECT } TypeSort;
TypeSort declared_sort(const SyntaxNode *variable);
TypeSort result_sort(const SyntaxNode *function);

/* The parameter or first assignment that introduces the variable and is in sight of it, or NULL. */
const SyntaxNode *variable_definition(const SyntaxNode *variable);

/* Tells whether two definitions name the same type, or either names none. */
bool may_share_type(const SyntaxNode *definition, const SyntaxNode *other);

/* guards.c: conditions that the line may have forgotten, as WeightedText. */
typedef struct {
    const char *text;
    float weight;
} WeightedText;
GArray *forgotten_conditions(Site *self, const SyntaxNode *code);

/* `body` under `if (condition)`, laid out to stand where the statement does. */
const char *statement_guarded(Site *self, const SyntaxNode *statement, const char *margin,
                              const char *condition, const char *body);

/* Tells whether the node is a condition, or a part of one between `and` and `or`, that could stand at
 * `place`. */
bool is_borrowable_test(const SyntaxNode *place, const SyntaxNode *node);

/* The families, a file each. Each is shown every node that starts on the line. */
void mutate_operators(Site *self, const SyntaxNode *node);
void mutate_conditions(Site *self, const SyntaxNode *node);
void mutate_literals(Site *self, const SyntaxNode *node);
void mutate_names(Site *self, const SyntaxNode *node);
void mutate_calls(Site *self, const SyntaxNode *node);
void mutate_statements(Site *self, const SyntaxNode *node);
void mutate_guards(Site *self, const SyntaxNode *node);
void mutate_by_borrowing(Site *self, const SyntaxNode *node);
void mutate_siblings(Site *self, const SyntaxNode *node);

/* statements.c: the line ending and indentation that come before a statement, or NULL unless it begins a line
 * of a block, so that another can be put before it. */
const char *statement_margin(Site *self, const SyntaxNode *statement);

/* The same, but NULL too unless the node is a statement in a function, before which code may be added. */
const char *site_insertion_margin(Site *self, const SyntaxNode *node);

/* Adds `text` before the statement, and after it if it ends its block. A weight of 0 leaves that side out. */
void site_insert_around(Site *self, const SyntaxNode *statement, float before, float after, const char *text);

/* Drops the statement, and returns that mutation's key. */
uint32_t site_drop(Site *self, const SyntaxNode *statement, float weight);

/* The statement's text, with its later lines indented as if it stood after `margin`. */
const char *statement_moved(Site *self, const SyntaxNode *statement, const char *margin);

/* Tells whether it is a call or an assignment, and declares nothing. */
bool statement_has_effect_only(const SyntaxNode *node);

/* Tells whether each local variable in `other` exists at `node` too. */
bool code_fits_at(const SyntaxNode *node, const SyntaxNode *other);

/* Tells whether it holds no other statement. */
bool statement_is_simple(const SyntaxNode *statement);
