/* Gives the page each rule with its failing tests, and the tree as a flat list with the node that each test
 * reaches. */
#include "report/page_rules.h"

enum { MAX_RULES = 100 };

static json_t *rule_json(const Findings *findings, const Finding *finding) {
    const Table *table = findings->attributes->table;
    const Condition *conditions = (const Condition *)finding->conditions->data;
    json_t *texts = json_array();
    for (guint i = 0; i < finding->conditions->len; i++) {
        g_autofree char *text = condition_text(&conditions[i], table);
        json_array_append_new(texts, json_text(text));
    }
    json_t *failing = json_array();
    for (uint32_t test = 0; test < findings->spectrum->test_count; test++) {
        bool meets = attributes_failed(findings->attributes, test);
        for (guint i = 0; meets && i < finding->conditions->len; i++) {
            meets = condition_holds(&conditions[i], table, test);
        }
        if (meets) {
            json_array_append_new(failing, json_integer(test));
        }
    }
    return json_pack("{so so sI sI sI}", "conditions", texts, "tests", failing, "failing",
                     (json_int_t)finding->failing, "passing", (json_int_t)(finding->tests - finding->failing),
                     "compared", (json_int_t)finding->compared);
}

/* Each node is [depth, condition]. `numbers` gets its place in the list. */
static void add_nodes(json_t *nodes, GHashTable *numbers, const Attributes *attributes, const C45Node *node,
                      int depth, const char *text) {
    g_hash_table_insert(numbers, (void *)node, GSIZE_TO_POINTER(json_array_size(nodes)));
    json_array_append_new(nodes, json_pack("[i o]", depth, json_text(text)));
    for (size_t i = 0; i < node->branch_count; i++) {
        if (node->branches[i].weight > 0) {
            g_auto(Condition) condition = condition_of_branch(attributes, node, i);
            g_autofree char *branch = condition_text(&condition, attributes->table);
            add_nodes(nodes, numbers, attributes, &node->branches[i], depth + 1, branch);
        }
    }
}

static json_t *reached_json(const Findings *findings, GHashTable *numbers) {
    json_t *reached = json_array();
    for (uint32_t test = 0; test < findings->spectrum->test_count; test++) {
        const C45Node *node = findings->tree;
        for (int branch; node->branch_count &&
                         (branch = c45_branch(node, findings->attributes->table, test)) >= 0 &&
                         g_hash_table_contains(numbers, &node->branches[branch]);) {
            node = &node->branches[branch];
        }
        json_array_append_new(reached, json_integer(GPOINTER_TO_UINT(g_hash_table_lookup(numbers, node))));
    }
    return reached;
}

json_t *page_rules(const Findings *findings) {
    json_t *rules = json_array();
    for (guint i = 0; i < MIN(findings->list->len, MAX_RULES); i++) {
        json_array_append_new(rules, rule_json(findings, &g_array_index(findings->list, Finding, i)));
    }
    g_autoptr(GHashTable) numbers = g_hash_table_new(NULL, NULL);
    json_t *nodes = json_array();
    add_nodes(nodes, numbers, findings->attributes, findings->tree, 0, "All tests");
    return json_pack("{so si sI so so sI sf sf}", "list", rules, "count", (int)findings->list->len,
                     "explained", (json_int_t)findings->explained, "nodes", nodes, "reached",
                     reached_json(findings, numbers), "folds", (json_int_t)findings->folds, "precision",
                     findings_precision(findings), "recall", findings_recall(findings));
}
