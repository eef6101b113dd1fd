/* A condition that is negated, forced, taken from nearby, or made narrower or wider by another. */
#include "mutate/site.h"

enum { CONDITIONS_BORROWED = 3 };

bool is_connective(const SyntaxNode *node) {
    const SyntaxNode *sign = node_has(node, TAG_BINARY) && node->size > 2 ? node + 1 + node[1].size : NULL;
    return node_is(sign, "&&") || node_is(sign, "||") || node_is(sign, "and") || node_is(sign, "or");
}

static bool is_negation(const SyntaxNode *node) {
    return node_has(node, TAG_UNARY) && (node_is(node + 1, "!") || node_is(node + 1, "not"));
}

bool is_borrowable_test(const SyntaxNode *place, const SyntaxNode *node) {
    return !node_contains(place, node) && !is_connective(node) && node->is_named &&
           !node_has(node, TAG_BOOLEAN | TAG_COMMENT) &&
           (node_has(node, TAG_CONDITION) ||
            (is_connective(node_parent(node)) && node_has(node, TAG_BINARY | TAG_UNARY | TAG_CALL))) &&
           code_fits_at(place, node);
}

/* The new test goes first, since it often protects the old one. */
static void join(Site *self, const SyntaxNode *node, const char *test, float weight, uint32_t always,
                 uint32_t never) {
    const Dialect *dialect = self->dialect;
    const char *own = site_text(self, node);
    bool is_loose = is_connective(node) ? !g_strstr_len(dialect->and, -1, node[1 + node[1].size].kind)
                                        : node_has(node, TAG_BRANCH | TAG_ASSIGNMENT);
    self->scout = always;
    site_replace(self, MUTATION_CONDITION, weight, node, site_format(self, "%s%s%s", test, dialect->or, own));
    self->scout = never;
    site_replace(self, MUTATION_CONDITION, weight, node,
                 site_format(self, "%s%s%s", site_negate(self, test), dialect->and,
                             is_loose ? site_operand(self, node) : own));
    self->scout = 0;
}

static void mutate_whole(Site *self, const SyntaxNode *node) {
    uint32_t never = site_replace(self, MUTATION_CONDITION, 0.7F, node, self->dialect->no), always = 0;
    if (!node_has(node_enclosing(node, TAG_LOOP | TAG_BRANCH | TAG_THROW), TAG_LOOP)) {
        always = site_replace(self, MUTATION_CONDITION, 0.7F, node, self->dialect->yes);
    }
    g_autoptr(GArray) forgotten = forgotten_conditions(self, node_enclosing(node, TAG_STATEMENT));
    for (guint i = 0; i < forgotten->len; i++) {
        WeightedText test = g_array_index(forgotten, WeightedText, i);
        join(self, node, test.text, test.weight, always, never);
        site_replace(self, MUTATION_CONDITION, test.weight / 5, node, test.text);
        site_replace(self, MUTATION_CONDITION, test.weight / 5, node, site_negate(self, test.text));
    }
    site_replace_with_lookalikes(self, MUTATION_LOOKALIKE, 0.12F, node, self->function, is_borrowable_test,
                                 CONDITIONS_BORROWED);
}

/* In Python and JavaScript, 0 and "" are false too, so a test for truth is not one for null. */
static void trade_truth_for_null(Site *self, const SyntaxNode *node) {
    const Dialect *dialect = self->dialect;
    const SyntaxNode *inner = node_child(node, 0);
    if (node_has(node, TAG_READ) && !is_negation(node_parent(node))) {
        site_replace(self, MUTATION_CONDITION, 0.9F, node,
                     site_fill(self, dialect->is_not_null, site_text(self, node)));
    } else if (is_negation(node) && node_has(inner, TAG_READ | TAG_CALL)) {
        site_replace(self, MUTATION_CONDITION, 0.9F, node,
                     site_fill(self, dialect->is_null, site_text(self, inner)));
    } else if (node_has(node, TAG_BINARY) && node_has(node_child(node, 1), TAG_NULL) &&
               !is_connective(node)) {
        const SyntaxNode *sign = inner + inner->size;
        bool asks_if_null = node_is(sign, "is") || *sign->kind == '=';
        site_replace(self, MUTATION_CONDITION, 0.7F, node,
                     site_fill(self, asks_if_null ? dialect->negation : "$", site_operand(self, inner)));
    }
}

/* `a or b` as a value loses an `a` that is 0 or empty. */
static void keep_empty_value(Site *self, const SyntaxNode *node) {
    const char *value = site_text(self, node_child(node, 0));
    site_replace(self, MUTATION_CONDITION, 0.7F, node,
                 site_format(self, "(%s if %s is not None else %s)", value, value,
                             site_text(self, node_child(node, 1))));
}

void mutate_conditions(Site *self, const SyntaxNode *node) {
    if (node_has(node, TAG_BOOLEAN | TAG_DECLARATION) || !node->is_named) {
        return;
    }
    const SyntaxNode *parent = node_parent(node);
    bool is_returned_test = node_has(parent, TAG_RETURN) && (is_connective(node) || is_negation(node));
    if (node_has(node, TAG_CONDITION) || is_returned_test) {
        mutate_whole(self, node);
    }
    if (node_has(node, TAG_CONDITION) || is_connective(parent) || is_negation(parent)) {
        if (!node_has(node, TAG_UNARY) && !is_negation(parent) &&
            (is_connective(node) || !node_has(node, TAG_BINARY))) {
            site_replace(self, MUTATION_CONDITION, 0.6F, node,
                         site_fill(self, self->dialect->negation, site_operand(self, node)));
        }
        if (!self->dialect->has_types) {
            trade_truth_for_null(self, node);
        }
    } else if (is_connective(node) && node_child_of_kind(node, "or") && node_child(node, 1) &&
               node_has(node + 1, TAG_READ)) {
        keep_empty_value(self, node);
    }
}
