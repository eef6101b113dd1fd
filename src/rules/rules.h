/* Rules: conjunctions of conditions, each with the tests that meet it. */
#pragma once

#include "rules/condition.h"

typedef struct {
    C45Options tree;
    size_t min_tests;    /* a rule is selected if it holds more tests than this, */
    double min_accuracy; /* and is right for a greater share of them than this */
} RuleOptions;

#define RULE_DEFAULTS ((RuleOptions){C45_DEFAULTS, 10, 0.8})

typedef struct {
    GArray *conditions; /* of Condition */
    GArray *failing;    /* the tests that meet them, as ascending uint32_t */
    GArray *passing;
} Rule;

/* A rule of a copy of `conditions`, with no tests yet. */
Rule *rule_new(const GArray *conditions);
void rule_free(Rule *self);

/* An empty list that owns its rules. */
GPtrArray *rules_new(void);

void rule_add_test(Rule *self, const Attributes *attributes, uint32_t test);

static inline size_t rule_tests(const Rule *self) {
    return self->failing->len + self->passing->len;
}

/* Whether most of its tests fail. */
static inline bool rule_is_fail(const Rule *self) {
    return self->failing->len > self->passing->len;
}

bool rule_is_selected(const Rule *self, RuleOptions options);

/* A rule per leaf that some test reaches. A test that lacks a value which the tree asks of it is in none. */
GPtrArray *rules_from_tree(const Attributes *attributes, const C45Node *tree);

/* The Fail rules among `leaves`, without needless conditions and with near-duplicates merged. They may
 * overlap. Each next one explains the most failing tests that the earlier ones leave. */
GPtrArray *rules_simplify(const Attributes *attributes, const GPtrArray *leaves);
