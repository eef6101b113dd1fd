/* Reads a variable's type off its declaration, to spare the compiler mutants that it would only reject. Types
 * are compared as they are spelt, and a variable that is declared outside its function has none. */
#include "mutate/site.h"

static bool is_definition(const SyntaxNode *node) {
    return node_has(node, TAG_VARIABLE) && node_has(node, TAG_PARAMETER | TAG_WRITE);
}

/* The type that goes with a declared name, or NULL. `stars` counts the pointers and arrays between them. */
static const SyntaxNode *declared_type(const SyntaxNode *name, unsigned *stars) {
    *stars = 0;
    for (const SyntaxNode *node = node_parent(name); node && !node_has(node, TAG_BLOCK | TAG_PARAMETERS);
         node = node_parent(node)) {
        *stars += node_is(node, "pointer_declarator") || node_is(node, "array_declarator");
        if (node_field(node, "type") || node_has(node, TAG_STATEMENT)) {
            return node_field(node, "type");
        }
    }
    return NULL;
}

const SyntaxNode *variable_definition(const SyntaxNode *variable) {
    for (const SyntaxNode *function = node_enclosing(variable, TAG_FUNCTION); function;
         function = node_enclosing(function, TAG_FUNCTION)) {
        for (const SyntaxNode *node = function; node <= variable; node++) {
            if (is_definition(node) && node_same_text(node, variable) &&
                node_enclosing(node, TAG_FUNCTION) == function) {
                return node;
            }
        }
    }
    return NULL;
}

bool may_share_type(const SyntaxNode *definition, const SyntaxNode *other) {
    unsigned stars, other_stars;
    const SyntaxNode *type = declared_type(definition, &stars);
    const SyntaxNode *other_type = declared_type(other, &other_stars);
    return !type || !other_type || (node_same_text(type, other_type) && stars == other_stars);
}

static TypeSort sort_of(const SyntaxNode *name) {
    static const char *const numbers[] = {"primitive_type", "sized_type_specifier", "integral_type",
                                          "floating_point_type", NULL};
    unsigned stars;
    const SyntaxNode *type = name ? declared_type(name, &stars) : NULL;
    if (!type || node_spells(type, "auto") || node_spells(type, "var")) {
        return SORT_UNKNOWN;
    }
    if (stars || node_is(type, "array_type")) {
        return SORT_POINTER;
    }
    if (node_spells(type, "bool") || node_spells(type, "boolean")) {
        return SORT_TRUTH;
    }
    return g_strv_contains(numbers, type->kind) ? SORT_NUMBER : SORT_OBJECT;
}

TypeSort declared_sort(const SyntaxNode *variable) {
    return node_has(variable, TAG_VARIABLE) ? sort_of(variable_definition(variable)) : SORT_UNKNOWN;
}

TypeSort result_sort(const SyntaxNode *function) {
    return sort_of(definition_name(function));
}
