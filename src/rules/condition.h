/* A condition on one attribute, and conjunctions of them. None holds where the value is missing. */
#pragma once

#include "rules/attributes.h"

typedef struct {
    size_t column;
    double low, high; /* numeric: the closed range, with infinities for open ends */
    GArray *codes;    /* nominal: the labels allowed, as ascending int32_t; shared, and never changed */
} Condition;

/* Takes `codes`. */
Condition condition_among(size_t column, GArray *codes);
Condition condition_equal(size_t column, int32_t code);

/* Up to `threshold`, or above it. The bound is a value that some test has. */
Condition condition_beside(const Attributes *attributes, size_t column, double threshold, bool above);

/* The condition of one branch of a tree's node. */
Condition condition_of_branch(const Attributes *attributes, const C45Node *node, size_t branch);

void condition_clear(Condition *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Condition, condition_clear)

bool condition_holds(const Condition *self, const Table *table, size_t test);
bool condition_same(const Condition *self, const Condition *other);

/* "zone = outer", "age >= 0", "a < b". */
char *condition_text(const Condition *self, const Table *table);

/* An empty conjunction: an array of Condition, one per column at most. */
GArray *conditions_new(void);
GArray *conditions_copy(const GArray *self);

/* Adds a copy of `condition`, or narrows the one on its column. */
void conditions_add(GArray *self, const Condition *condition);

/* Joined by "and"; "always" if there are none. */
char *conditions_text(const GArray *self, const Table *table);
