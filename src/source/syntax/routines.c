/* Names are not resolved, so every answer errs on the side of reaching further. */
#include "source/syntax/routines.h"

#include <string.h>

#include "source/syntax/outline.h"

/* The methods by which the usual containers are changed. */
static const char *const changing_methods[] = {
    "add",       "append",      "clear",       "computeIfAbsent", "delete", "discard",
    "emplace",   "erase",       "extend",      "insert",          "pop",    "push",
    "push_back", "put",         "putIfAbsent", "remove",          "set",    "setdefault",
    "update",    "get_or_init", "Do",          "Store",           NULL};

static bool is_routine(const SyntaxNode *node) {
    return node_has(node, TAG_FUNCTION) && function_body(node) && definition_name(node);
}

GPtrArray *syntax_routines(const SyntaxTree *tree) {
    GPtrArray *routines = g_ptr_array_new();
    NODE_EACH (node, tree->root) {
        if (node_has(node, TAG_FUNCTION)) {
            if (is_routine(node)) {
                g_ptr_array_add(routines, (void *)node);
            }
            node += node->size - 1;
        }
    }
    return routines;
}

/* A macro that is defined in a body holds for the rest of the file. */
static bool defines_macro(const SyntaxNode *body) {
    NODE_EACH (node, body) {
        if (node_is(node, "#define")) {
            return true;
        }
    }
    return false;
}

/* Each node's depth and kind, and each token's text. */
static GString *spell_outline(const SyntaxTree *tree) {
    g_autoptr(GPtrArray) routines = syntax_routines(tree);
    g_autofree uint32_t *depths = g_new0(uint32_t, tree->root->size);
    GString *outline = g_string_new(NULL);
    unsigned next = 0;
    NODE_EACH (node, tree->root) {
        size_t index = node - tree->root;
        depths[index] = depths[index - node->parent_distance] + 1;
        bool is_body = next < routines->len && node == function_body(routines->pdata[next]);
        next += is_body;
        bool is_token = node->size == 1 || node_has(node, TAG_STRING) || (is_body && defines_macro(node));
        if (!node_has(node, TAG_COMMENT)) {
            g_string_append_printf(outline, "\n%u %s ", depths[index], node->kind);
            g_string_append_len(outline, node->text, is_token ? node->end - node->start : 0);
        }
        node += is_token || is_body || node_has(node, TAG_COMMENT) ? node->size - 1 : 0;
    }
    return outline;
}

bool syntax_same_outline(const SyntaxTree *tree, const SyntaxTree *other) {
    g_autoptr(GString) first = spell_outline(tree);
    g_autoptr(GString) second = spell_outline(other);
    return g_string_equal(first, second);
}

bool node_is_name(const SyntaxNode *node) {
    return node->size == 1 && g_str_has_suffix(node->kind, "identifier");
}

static bool mentions(const SyntaxNode *scope, const char *text) {
    return scope && g_strstr_len(scope->text, scope->end - scope->start, text);
}

bool name_is_used_on_load(const SyntaxNode *name) {
    bool is_used = false;
    for (const SyntaxNode *above = node_parent(name); above; above = node_parent(above)) {
        if (node_has(above, TAG_BRANCH) && mentions(node_find(above, TAG_CONDITION), "__main__")) {
            return false;
        }
        is_used |= node_has(above, TAG_CALL | TAG_ACCESS) || node_is(above, "decorator") ||
                   node_is(above, "argument_list");
        if (node_has(above, TAG_IMPORT)) {
            return false;
        }
    }
    return is_used && !node_has(name, TAG_WRITE) && !node_has(node_parent(name), TAG_WRITE);
}

GPtrArray *routine_names(const SyntaxNode *routine) {
    GPtrArray *names = g_ptr_array_new_with_free_func(g_free);
    char *own = node_text(definition_name(routine));
    const SyntaxNode *class = definition_name(node_enclosing(routine, TAG_CLASS));
    bool is_implicit =
        g_str_has_prefix(own, "__") || g_str_has_prefix(own, "operator") || g_str_equal(own, "constructor");
    g_ptr_array_add(names, own);
    if (class && is_implicit) {
        g_ptr_array_add(names, node_text(class));
    }
    return names;
}

/* `a` in `a.b[c].d`. */
static const SyntaxNode *first_name(const SyntaxNode *target) {
    NODE_EACH (node, target) {
        if (node_has(node, TAG_VARIABLE) || node_is_name(node)) {
            return node;
        }
    }
    return NULL;
}

/* `b` in `a.b[c]`. */
static const SyntaxNode *last_name(const SyntaxNode *target) {
    while (node_has(target, TAG_INDEX) && node_child(target, 0)) {
        target = node_child(target, 0);
    }
    NODE_EACH_CHILD (part, target) {
        if (node_has(part, TAG_MEMBER)) {
            return part;
        }
    }
    return first_name(target);
}

/* A parameter with a default value counts as none in Python, where that value is shared by all calls. */
static GHashTable *local_names(const SyntaxTree *tree, const SyntaxNode *scope) {
    GHashTable *locals = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    bool is_python = tree->language == SYNTAX_PYTHON;
    NODE_EACH (node, scope) {
        const SyntaxNode *declaration =
            node_has(node, TAG_VARIABLE) ? node_enclosing(node, TAG_DECLARATION) : NULL;
        bool is_declared = is_python ? node_has(node, TAG_VARIABLE) && node_has(node, TAG_WRITE)
                                     : declaration && !node_has(node, TAG_READ) &&
                                           !g_str_has_prefix(declaration->text, "static");
        bool is_parameter = node_has(node, TAG_PARAMETER) && !node_spells(node, "cls") &&
                            !(is_python && strstr(node_parent(node)->kind, "default_parameter"));
        if (node_is_name(node) && (is_declared || is_parameter)) {
            g_hash_table_add(locals, node_text(node));
        }
    }
    NODE_EACH (node, scope) {
        if (node_is(node_parent(node), "global_statement") ||
            node_is(node_parent(node), "nonlocal_statement")) {
            g_autofree char *name = node_text(node);
            g_hash_table_remove(locals, name);
        }
    }
    g_hash_table_add(locals, g_strdup("this"));
    g_hash_table_add(locals, g_strdup("self"));
    return locals;
}

/* What the node changes, or NULL. */
static const SyntaxNode *changed_by(const SyntaxNode *node) {
    const SyntaxNode *method = node_has(node, TAG_CALL) ? call_name(node) : NULL;
    g_autofree char *name = method ? node_text(method) : NULL;
    const SyntaxNode *receiver =
        name && g_strv_contains(changing_methods, name) ? node_child(node_parent(method), 0) : NULL;
    return node_has(node, TAG_WRITE) ? node : receiver != method ? receiver : NULL;
}

/* `if (!self.x) self.x = ...` keeps a result in an object, which tests may share. */
static bool fills_cache(const SyntaxNode *target, const char *name) {
    const SyntaxNode *branch = node_has(target, TAG_VARIABLE) ? NULL : node_enclosing(target, TAG_BRANCH);
    return mentions(node_find(branch, TAG_CONDITION), name) ||
           (!node_has(target, TAG_VARIABLE) &&
            g_regex_match_simple("cache|memo", name, G_REGEX_CASELESS | G_REGEX_RAW, 0));
}

/* Any decorator may be a cache, but for those of the language and of pytest. */
static bool may_be_memoised(const SyntaxNode *routine) {
    const SyntaxNode *whole =
        node_is(node_parent(routine), "decorated_definition") ? node_parent(routine) : routine;
    g_autofree char *head = g_strndup(whole->text, function_body(routine)->start - whole->start);
    return g_regex_match_simple(whole == routine
                                    ? "(?i)cache|memo|lazy|\\bconst(expr|eval| fn)\\b"
                                    : "(?m)^\\s*@(?!property|\\w+method|\\w+\\.setter|pytest\\.mark)",
                                head, G_REGEX_RAW, 0);
}

GPtrArray *kept_state_names(const SyntaxTree *tree, const SyntaxNode *scope) {
    GPtrArray *names = g_ptr_array_new_with_free_func(g_free);
    if (is_routine(scope) && may_be_memoised(scope)) {
        g_ptr_array_add(names, node_text(definition_name(scope)));
    }
    g_autoptr(GHashTable) locals = local_names(tree, scope);
    NODE_EACH (node, scope) {
        const SyntaxNode *target = changed_by(node);
        const SyntaxNode *first = target ? first_name(target) : NULL;
        g_autofree char *owner = first ? node_text(first) : NULL;
        g_autofree char *name = first ? node_text(last_name(target)) : NULL;
        if (name && (!g_hash_table_contains(locals, owner) || fills_cache(target, name))) {
            g_ptr_array_add(names, g_steal_pointer(&name));
        }
    }
    return names;
}
