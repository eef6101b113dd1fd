/* Reads the rules off a tree. */
#include "rules/rules.h"

Rule *rule_new(const GArray *conditions) {
    Rule *self = g_new(Rule, 1);
    *self = (Rule){conditions_copy(conditions), g_array_new(false, false, sizeof(uint32_t)),
                   g_array_new(false, false, sizeof(uint32_t))};
    return self;
}

void rule_free(Rule *self) {
    if (!self) {
        return;
    }
    g_array_unref(self->conditions);
    g_array_unref(self->failing);
    g_array_unref(self->passing);
    g_free(self);
}

static void free_rule(void *rule) {
    rule_free(rule);
}

GPtrArray *rules_new(void) {
    return g_ptr_array_new_with_free_func(free_rule);
}

void rule_add_test(Rule *self, const Attributes *attributes, uint32_t test) {
    g_array_append_val(attributes_failed(attributes, test) ? self->failing : self->passing, test);
}

bool rule_is_selected(const Rule *self, RuleOptions options) {
    double right = MAX(self->failing->len, self->passing->len);
    return rule_tests(self) > options.min_tests && right / (double)rule_tests(self) > options.min_accuracy;
}

/* Gives each leaf that has a rule in `leaves` the conditions on the way to it, and lists it. */
static void list_leaves(const Attributes *attributes, const C45Node *node, const GArray *path,
                        GHashTable *leaves, GPtrArray *rules) {
    Rule *rule = g_hash_table_lookup(leaves, node);
    if (rule) {
        g_array_unref(rule->conditions);
        rule->conditions = conditions_copy(path);
        g_ptr_array_add(rules, rule);
    }
    for (size_t b = 0; b < node->branch_count; b++) {
        if (node->branches[b].weight == 0) {
            continue;
        }
        g_autoptr(GArray) longer = conditions_copy(path);
        g_auto(Condition) condition = condition_of_branch(attributes, node, b);
        conditions_add(longer, &condition);
        list_leaves(attributes, &node->branches[b], longer, leaves, rules);
    }
}

GPtrArray *rules_from_tree(const Attributes *attributes, const C45Node *tree) {
    g_autoptr(GHashTable) leaves = g_hash_table_new(NULL, NULL);
    g_autoptr(GArray) none = conditions_new();
    for (uint32_t test = 0; test < attributes->table->rows; test++) {
        const C45Node *node = tree;
        while (node && node->branch_count > 0) {
            int branch = c45_branch(node, attributes->table, test);
            node = branch < 0 ? NULL : &node->branches[branch];
        }
        if (!node || node->weight == 0) {
            continue;
        }
        Rule *rule = g_hash_table_lookup(leaves, node);
        if (!rule) {
            g_hash_table_insert(leaves, (void *)node, rule = rule_new(none));
        }
        rule_add_test(rule, attributes, test);
    }
    GPtrArray *rules = rules_new();
    list_leaves(attributes, tree, none, leaves, rules);
    return rules;
}
