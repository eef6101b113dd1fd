/* A name is spelt as in the source, without the spaces that a chain may hold. */
#include "experiment/values/names.h"

#include <string.h>

/* The longest `a.b.c` that starts with the variable and calls nothing. */
static const SyntaxNode *chain_from(const SyntaxNode *node) {
    for (const SyntaxNode *parent; node_has(parent = node_parent(node), TAG_ACCESS) && parent + 1 == node;) {
        node = parent;
    }
    return node;
}

static void add_name(GPtrArray *names, const SyntaxNode *node) {
    GString *name = g_string_new(NULL);
    for (const char *at = node->text; at < node->text + (node->end - node->start); at++) {
        if (!g_ascii_isspace(*at)) {
            g_string_append_c(name, *at);
        }
    }
    bool is_wanted = !g_strv_contains((const char *[]){"self", "this", "cls", NULL}, name->str) &&
                     !strpbrk(name->str, "\\/?") &&
                     !g_ptr_array_find_with_equal_func(names, name->str, g_str_equal, NULL);
    char *text = g_string_free(name, !is_wanted);
    if (text) {
        g_ptr_array_add(names, text);
    }
}

/* Values are taken before a line runs, when the variable of a comprehension on it still has that of the last
 * turn. */
static bool is_comprehension_variable(NodeRange nodes, const SyntaxNode *variable) {
    for (const SyntaxNode *node = nodes.first; node < nodes.end; node++) {
        if (node_has(node, TAG_WRITE) && node_same_text(node, variable) &&
            node_is(node_enclosing(node, TAG_LOOP), "for_in_clause")) {
            return true;
        }
    }
    return false;
}

GPtrArray *names_among(NodeRange nodes, SyntaxTags tag) {
    GPtrArray *names = g_ptr_array_new_null_terminated(1, g_free, true);
    for (const SyntaxNode *node = nodes.first; node < nodes.end; node++) {
        if (!node_has(node, TAG_VARIABLE) || g_ascii_isupper(*node->text) ||
            is_comprehension_variable(nodes, node)) {
            continue;
        }
        const SyntaxNode *chain = chain_from(node);
        const SyntaxNode *parent = node_parent(chain);
        if (node_has(node, tag)) {
            add_name(names, node);
        }
        /* To write an item of a list is to write the list. */
        if (node_has(chain, tag) ||
            (parent + 1 == chain && node_has(parent, TAG_INDEX) && node_has(parent, tag))) {
            add_name(names, chain);
        }
    }
    return names;
}

bool names_overlap(const char *name, const char *other) {
    while (*name && *name == *other) {
        name++;
        other++;
    }
    return (!*name || !*other) && strchr(".-", *name | *other);
}
