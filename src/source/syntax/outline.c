/* Reads functions, calls, tests and tokens off the tags of a syntax tree. Nothing here knows a language. */
#include "source/syntax/outline.h"

#include <string.h>

/* Nodes are in the order of their first bytes, so a line is found by bisection. */
static const SyntaxNode *first_from_line(const SyntaxTree *tree, uint32_t line) {
    const SyntaxNode *low = tree->root + 1;
    const SyntaxNode *high = tree->root + tree->root->size;
    while (low < high) {
        const SyntaxNode *middle = low + (high - low) / 2;
        if (middle->line < line) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}

NodeRange syntax_line(const SyntaxTree *tree, uint32_t line) {
    return (NodeRange){first_from_line(tree, line), first_from_line(tree, line + 1)};
}

const SyntaxNode *syntax_at_line(const SyntaxTree *tree, uint32_t line, SyntaxTags tags) {
    NodeRange range = syntax_line(tree, line);
    for (const SyntaxNode *node = range.first; node < range.end; node++) {
        if (node->tags & tags) {
            return node;
        }
    }
    const SyntaxNode *node = range.first - 1;
    while (node && !(node->tags & tags && node->line <= line && node->last_line >= line)) {
        node = node_parent(node);
    }
    return node;
}

static const SyntaxNode *child_tagged(const SyntaxNode *parent, SyntaxTags tags) {
    if (parent) {
        NODE_EACH_CHILD (child, parent) {
            if (child->tags & tags) {
                return child;
            }
        }
    }
    return NULL;
}

const SyntaxNode *definition_name(const SyntaxNode *definition) {
    if (!definition) {
        return NULL;
    }
    const SyntaxNode *end = definition + definition->size;
    for (const SyntaxNode *node = definition + 1; node < end && !g_str_equal(node->field, "body");
         node += node->tags & (TAG_FUNCTION | TAG_CLASS | TAG_PARAMETERS) ? node->size : 1) {
        if (node->tags & TAG_NAME) {
            return node;
        }
    }
    const SyntaxNode *holder = node_parent(definition);
    return node_has(holder, TAG_FUNCTION | TAG_CLASS) ? NULL : child_tagged(holder, TAG_NAME);
}

char *definition_qualified_name(const SyntaxNode *definition) {
    if (!definition_name(definition)) {
        return NULL;
    }
    GString *whole = g_string_new(NULL);
    for (; definition; definition = node_enclosing(definition, TAG_FUNCTION | TAG_CLASS)) {
        const SyntaxNode *name = definition_name(definition);
        if (name) {
            g_string_prepend(whole, whole->len ? "." : "");
            g_string_prepend_len(whole, name->text, name->end - name->start);
        }
    }
    return g_string_free(whole, FALSE);
}

const SyntaxNode *function_body(const SyntaxNode *function) {
    return child_tagged(function, TAG_BODY);
}

GPtrArray *function_parameters(const SyntaxNode *function) {
    GPtrArray *names = g_ptr_array_new();
    const SyntaxNode *body = function_body(function);
    const SyntaxNode *end = body ? body : function + function->size;
    for (const SyntaxNode *node = function + 1; node < end;
         node += node->tags & TAG_FUNCTION ? node->size : 1) {
        /* A parameter that is a pointer to a function has a list of its own. */
        if (node->tags & TAG_PARAMETER && node->tags & TAG_VARIABLE &&
            !node_contains(function, node_enclosing(node_enclosing(node, TAG_PARAMETERS), TAG_PARAMETERS))) {
            g_ptr_array_add(names, (void *)node);
        }
    }
    return names;
}

const SyntaxNode *call_name(const SyntaxNode *call) {
    for (const SyntaxNode *node = call + 1; node < call + call->size;
         node += node->tags & (TAG_CALL | TAG_ARGUMENTS) ? node->size : 1) {
        if (node->tags & TAG_CALLEE) {
            return node->size == 1 ? node : NULL;
        }
    }
    return NULL;
}

const SyntaxNode *call_arguments(const SyntaxNode *call) {
    return child_tagged(call, TAG_ARGUMENTS);
}

static const SyntaxNode *next_tagged(const SyntaxTree *tree, const SyntaxNode *node, SyntaxTags tags) {
    while (node_contains(tree->root, node) && !(node->tags & tags)) {
        node++;
    }
    return node_contains(tree->root, node) ? node : NULL;
}

static SyntaxTest read_test_function(const SyntaxTree *tree, const SyntaxNode *marker) {
    const SyntaxNode *name = next_tagged(tree, marker, TAG_NAME);
    const SyntaxNode *function = node_enclosing(name, TAG_FUNCTION);
    return (SyntaxTest){node_text(definition_name(node_enclosing(function, TAG_CLASS))), node_text(name),
                        name ? name->line : 0, function_body(function)};
}

/* The title is the first string among the arguments, or else the last name. A grammar takes a macro for a
 * call, a definition or an error, so only the order of the nodes is relied on. */
static SyntaxTest read_test_call(const SyntaxTree *tree, const SyntaxNode *marker) {
    SyntaxTest test = {.line = marker->line, .body = next_tagged(tree, marker, TAG_BLOCK | TAG_BODY)};
    for (const SyntaxNode *node = marker + marker->size; test.body && node < test.body; node++) {
        if (node->tags & TAG_STRING && node->end - node->start >= 2) {
            g_free(test.title);
            test.title = g_strndup(node->text + 1, node->end - node->start - 2);
            break;
        }
        if (node->is_named && !node->is_extra && node->size == 1) {
            g_free(test.suite);
            test.suite = test.title;
            test.title = node_text(node);
        }
    }
    return test;
}

static void clear_test(void *test) {
    g_free(((SyntaxTest *)test)->suite);
    g_free(((SyntaxTest *)test)->title);
}

GArray *syntax_tests(const SyntaxTree *tree) {
    GArray *tests = g_array_new(FALSE, FALSE, sizeof(SyntaxTest));
    g_array_set_clear_func(tests, clear_test);
    const SyntaxNode *last_body = NULL;
    NODE_EACH (node, tree->root) {
        if (!(node->tags & (TAG_TEST | TAG_TEST_CALL))) {
            continue;
        }
        SyntaxTest test = node->tags & TAG_TEST ? read_test_function(tree, node) : read_test_call(tree, node);
        if (test.title && test.body && test.body != last_body) {
            g_array_append_val(tests, test);
            last_body = test.body;
        } else {
            clear_test(&test);
        }
    }
    return tests;
}

static bool is_token(const SyntaxNode *node) {
    return node->size == 1 || node->tags & (TAG_STRING | TAG_COMMENT);
}

GPtrArray *node_tokens(const SyntaxNode *node) {
    GPtrArray *tokens = g_ptr_array_new();
    for (const SyntaxNode *at = node; at < node + node->size; at += is_token(at) ? at->size : 1) {
        if (is_token(at) && at->parent_distance && !(at->tags & TAG_COMMENT) && at->end > at->start &&
            *at->text != '\n') {
            g_ptr_array_add(tokens, (void *)at);
        }
    }
    return tokens;
}

/* The nodes that count, each with its depth. Their order and depths fix the shape of a tree. */
typedef struct {
    const SyntaxNode *node;
    uint32_t depth;
} Placed;

static GArray *significant_nodes(const SyntaxNode *top, SyntaxTags ignored) {
    GArray *nodes = g_array_new(FALSE, FALSE, sizeof(Placed));
    g_autofree uint32_t *depths = g_new(uint32_t, top->size);
    for (const SyntaxNode *node = top; node < top + top->size;
         node += is_token(node) || node->tags & ignored ? node->size : 1) {
        depths[node - top] = node == top ? 0 : depths[node_parent(node) - top] + 1;
        if (!(node->tags & ignored)) {
            g_array_append_val(nodes, ((Placed){node, depths[node - top]}));
        }
    }
    return nodes;
}

/* The carriage returns of CRLF line endings are layout, also inside a string or a macro of several lines. */
static bool same_token(const SyntaxNode *self, const SyntaxNode *other) {
    const char *ends[] = {self->text + (self->end - self->start), other->text + (other->end - other->start)};
    const char *at[] = {self->text, other->text};
    for (;; at[0]++, at[1]++) {
        for (int i = 0; i < 2; i++) {
            at[i] += at[i] < ends[i] && at[i][0] == '\r' && at[i][1] == '\n';
        }
        if (at[0] == ends[0] || at[1] == ends[1] || *at[0] != *at[1]) {
            return at[0] == ends[0] && at[1] == ends[1];
        }
    }
}

bool node_same_code(const SyntaxNode *self, const SyntaxNode *other, SyntaxTags ignored) {
    g_autoptr(GArray) ours = significant_nodes(self, ignored | TAG_COMMENT);
    g_autoptr(GArray) theirs = significant_nodes(other, ignored | TAG_COMMENT);
    bool same = ours->len == theirs->len;
    for (guint i = 0; same && i < ours->len; i++) {
        Placed a = g_array_index(ours, Placed, i);
        Placed b = g_array_index(theirs, Placed, i);
        bool has_own_text =
            a.node->is_named && a.node->parent_distance && is_token(a.node) && is_token(b.node);
        same = a.depth == b.depth && node_is(a.node, b.node->kind) &&
               (!has_own_text || same_token(a.node, b.node));
    }
    return same;
}
