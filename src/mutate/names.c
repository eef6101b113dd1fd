/* Another variable, field, named constant or exception, and a forgotten conversion of a value. */
#include <string.h>

#include "mutate/site.h"

enum { VARIABLES_TRIED = 6, OTHERS_TRIED = 4 };

static bool is_capitalised(const SyntaxNode *name) {
    return g_ascii_isupper(name->text[*name->text == '_']);
}

bool name_is_in_capitals(const SyntaxNode *name) {
    bool has_small = false;
    for (uint32_t i = 0; i < name->end - name->start; i++) {
        has_small |= g_ascii_islower(name->text[i]);
    }
    return !has_small && is_capitalised(name);
}

bool name_is_self(const SyntaxNode *node) {
    return node_spells(node, "self") || node_spells(node, "this") || node_spells(node, "cls");
}

bool variable_is_unread(const SyntaxNode *definition) {
    const SyntaxNode *function =
        node_has(definition, TAG_VARIABLE) && node_has(definition, TAG_PARAMETER | TAG_WRITE)
            ? node_enclosing(definition, TAG_FUNCTION)
            : NULL;
    for (const SyntaxNode *node = function; node_contains(function, node); node++) {
        if (node_has(node, TAG_READ) && node_same_text(node, definition)) {
            return false;
        }
    }
    return function && !name_is_self(definition) && *definition->text != '_';
}

/* A variable that is given its value before this use, and by another statement. */
static bool is_earlier_variable(const SyntaxNode *node, const SyntaxNode *other) {
    const SyntaxNode *assignment = node_enclosing(other, TAG_ASSIGNMENT | TAG_STATEMENT);
    bool is_loop_clause = node_has(node_parent(other), TAG_LOOP) && other->line == node->line;
    return node_has(other, TAG_VARIABLE) && node_has(other, TAG_PARAMETER | TAG_WRITE) &&
           (other < node || is_loop_clause) && !name_is_self(other) &&
           !(node_has(assignment, TAG_ASSIGNMENT) && node_contains(assignment, node)) &&
           node_contains(node_enclosing(other, TAG_FUNCTION), node);
}

/* The same, where a declaration has a type and ends with its block. */
static bool is_earlier_typed_variable(const SyntaxNode *node, const SyntaxNode *other) {
    if (!is_earlier_variable(node, other) || variable_definition(other) != other) {
        return false;
    }
    const SyntaxNode *own = variable_definition(node);
    return node_contains(node_enclosing(other, TAG_BLOCK | TAG_LOOP | TAG_FUNCTION), node) &&
           (!own || may_share_type(own, other));
}

/* A name from outside the function: a constant, a class, a global, or in Java and C++ a field. */
static bool is_outer_name(const SyntaxNode *node, const SyntaxNode *other) {
    return node_has(other, TAG_VARIABLE) && !node_has(other, TAG_PARAMETER) &&
           name_is_in_capitals(node) == name_is_in_capitals(other) &&
           is_capitalised(node) == is_capitalised(other) && !name_is_self(other) &&
           !variable_definition(other);
}

static bool is_sibling_field(const SyntaxNode *node, const SyntaxNode *other) {
    if (node_has(other, TAG_NAME)) { /* a method of Python, handed on as a value or read as a property */
        return name_is_self(member_receiver(node)) &&
               node_enclosing(other, TAG_CLASS) == node_enclosing(node, TAG_CLASS) &&
               node_child_of_kind(node_parent(other), "def") && !g_str_has_prefix(other->text, "__");
    }
    return node_has(other, TAG_MEMBER) && !node_has(other, TAG_CALLEE) &&
           node_same_text(member_receiver(node), member_receiver(other));
}

static bool is_own_field(const SyntaxNode *node G_GNUC_UNUSED, const SyntaxNode *other) {
    return node_has(other, TAG_ACCESS) && name_is_self(node_child(other, 0));
}

static bool is_other_result(const SyntaxNode *node, const SyntaxNode *other) {
    return other->is_named && !other->is_extra && node_has(node_parent(other), TAG_RETURN) &&
           node_enclosing(other, TAG_FUNCTION) == node_enclosing(node, TAG_FUNCTION) &&
           code_fits_at(node, other);
}

static void mutate_variable(Site *self, const SyntaxNode *node) {
    bool has_types = self->dialect->has_types;
    bool is_local = variable_definition(node) != NULL;
    bool is_read = node_has(node, TAG_READ);
    if (!is_read &&
        (node_has(node, TAG_PARAMETER) || node_has(node_enclosing(node, TAG_STATEMENT), TAG_DECLARATION))) {
        return;
    }
    bool is_module = !is_local && member_receiver(node_next(node)) == node;
    if (!is_capitalised(node) && !is_module) {
        site_replace_with_lookalikes(
            self, MUTATION_VARIABLE, is_read && is_local ? 0.7F : 0.2F, node, self->function,
            has_types ? is_earlier_typed_variable : is_earlier_variable, VARIABLES_TRIED);
    }
    if (!is_local && !is_module) {
        site_replace_with_lookalikes(self, MUTATION_LOOKALIKE, name_is_in_capitals(node) ? 0.5F : 0.2F, node,
                                     self->tree->root, is_outer_name, OTHERS_TRIED);
    } else if (is_local && is_read && !has_types) {
        site_replace_with_lookalikes(self, MUTATION_VARIABLE, 0.12F, node, node_enclosing(node, TAG_CLASS),
                                     is_own_field, 2);
    }
}

/* A function that the file calls elsewhere on one value, for its result. */
static bool is_conversion(const SyntaxNode *node, const SyntaxNode *other) {
    const SyntaxNode *call = node_parent(other),
                     *list = node_has(call, TAG_CALL) ? call_arguments(call) : NULL;
    return list && other == call + 1 && other->size <= 4 && node_child(list, 0) && !node_child(list, 1) &&
           !node_has(node_parent(call), TAG_THROW) && !node_is(node_parent(call), "expression_statement") &&
           !node_contains(call, node) && code_fits_at(node, other);
}

static void wrap_value(Site *self, const SyntaxNode *node) {
    const SyntaxNode *parent = node_parent(node);
    bool is_result =
        node_has(parent, TAG_RETURN) || (node_has(parent, TAG_ASSIGNMENT) && node_child(parent, 0) != node);
    bool is_iterated = node_has(parent, TAG_LOOP) && g_str_equal(node->field, "right");
    bool is_operand = node_has(parent, TAG_ARGUMENTS | TAG_BINARY) || node_is(parent, "keyword_argument") ||
                      (node_has(parent, TAG_INDEX) && node != parent + 1) ||
                      member_receiver(node_next(node)) == node;
    float weight = is_result || is_iterated ? 0.3F : is_operand && node_has(node, TAG_READ) ? 0.12F : 0;
    TypeSort sort = self->dialect->has_types ? declared_sort(node) : SORT_UNKNOWN;
    weight *= self->dialect->has_types ? 0.3F : 1;
    for (int i = 0; weight > 0 && self->dialect->wrappers[i]; i++) {
        const char *wrapper = self->dialect->wrappers[i];
        if (sort == SORT_UNKNOWN || (sort == SORT_NUMBER) == (*wrapper != '$')) {
            site_replace(self, MUTATION_CALL, weight * 4 / (float)(i + 4), node,
                         site_fill(self, wrapper,
                                   *wrapper == '$' || node_is(node, "expression_list")
                                       ? site_operand(self, node)
                                       : site_text(self, node)));
        }
    }
    g_autoptr(GPtrArray) others =
        lookalikes_of(self, node, weight > 0.1F ? self->tree->root : NULL, is_conversion, OTHERS_TRIED);
    for (guint i = 0; i < others->len; i++) {
        site_replace(self, MUTATION_CALL, weight * 2 / (float)(i + 3), node,
                     site_format(self, "%s(%s)", site_text(self, others->pdata[i]), site_text(self, node)));
    }
}

/* The `E` of `raise E`, `raise E(...)` or `throw new E(...)`. */
static bool is_thrown(const SyntaxNode *node) {
    const SyntaxNode *parent = node_parent(node);
    if (node_has(parent, TAG_CALL)) {
        return node == node_child(parent, 0) && node_has(node_parent(parent), TAG_THROW) &&
               !node_has(parent, TAG_CONDITION);
    }
    return node_is(parent, "raise_statement") && node == node_child(parent, 0) && !node_has(node, TAG_CALL);
}

static bool is_exception_name(const SyntaxNode *node) {
    const SyntaxNode *clause = node_parent(node);
    clause = node_is(clause, "as_pattern") && node == clause + 1 ? node_parent(clause) : clause;
    return node->is_named && !node_has(node, TAG_BLOCK) && !node_is(node, "as_pattern") &&
           (node_is(clause, "except_clause") || node_is(clause, "catch_type") || is_thrown(node));
}

static void mutate_exception(Site *self, const SyntaxNode *node) {
    bool is_tuple = node_is(node, "tuple") && node->end - node->start > 2;
    const char *own =
        site_format(self, "%.*s", (int)(node->end - node->start) - 2 * is_tuple, node->text + is_tuple);
    for (guint i = 0; i < self->hints.exceptions->len; i++) {
        const char *other = self->hints.exceptions->pdata[i];
        if (!node_enclosing(node, TAG_THROW) && !strstr(own, other)) {
            site_replace(self, MUTATION_LOOKALIKE, 1.2F, node,
                         site_format(self, self->tree->language == SYNTAX_PYTHON ? "(%s, %s)" : "%s | %s",
                                     own, other));
        }
        site_replace(self, MUTATION_LOOKALIKE, 1, node, other);
    }
}

/* Python unpacks a result into as many names as it has items. */
static void mutate_unpacking(Site *self, const SyntaxNode *node) {
    const char *own = site_text(self, node);
    bool is_list = node_is(node, "pattern_list");
    site_replace(self, MUTATION_VARIABLE, is_list ? 0.5F : 0.1F, node, site_fill(self, "$, *_", own));
    site_replace(self, MUTATION_VARIABLE, is_list ? 0.4F : 0.05F, node, site_fill(self, "*_, $", own));
}

void mutate_names(Site *self, const SyntaxNode *node) {
    if (self->tree->language == SYNTAX_PYTHON && g_str_equal(node->field, "left") &&
        (node_is(node, "pattern_list") ||
         (node_is(node_parent(node), "assignment") && node_has(node, TAG_VARIABLE) &&
          node_has(node_next(node), TAG_CALL)))) {
        mutate_unpacking(self, node);
    }
    if (is_exception_name(node)) {
        mutate_exception(self, node);
    }
    if (node_has(node, TAG_VARIABLE) && !name_is_self(node)) {
        mutate_variable(self, node);
    } else if (node_has(node, TAG_MEMBER) && !node_has(node, TAG_CALLEE)) {
        site_replace_with_lookalikes(self, MUTATION_LOOKALIKE, 0.5F, node, self->tree->root, is_sibling_field,
                                     OTHERS_TRIED);
    } else if (node_has(node, TAG_ACCESS) && node_has(node, TAG_READ)) {
        site_replace(self, MUTATION_VARIABLE, name_is_self(node + 1) ? 0.03F : 0.15F, node,
                     site_text(self, node + 1));
        site_replace_with_lookalikes(self, MUTATION_VARIABLE, self->dialect->has_types ? 0.08F : 0.25F, node,
                                     self->function, is_earlier_variable, OTHERS_TRIED);
    }
    if (node_has(node, TAG_CALL | TAG_INDEX) && !node_has(node, TAG_WRITE) &&
        !node_is(node_parent(node), "expression_statement") && !self->dialect->has_types) {
        site_replace_with_lookalikes(self, MUTATION_VARIABLE, 0.08F, node, self->function,
                                     is_earlier_variable, OTHERS_TRIED);
        site_replace_with_lookalikes(self, MUTATION_VARIABLE, 0.08F, node, node_enclosing(node, TAG_CLASS),
                                     is_own_field, OTHERS_TRIED);
    }
    if (node->is_named && node_has(node_parent(node), TAG_RETURN)) {
        site_replace_with_lookalikes(self, MUTATION_LOOKALIKE, 0.3F, node, self->function, is_other_result,
                                     OTHERS_TRIED);
    }
    bool is_value =
        node_has(node, TAG_READ | TAG_CALL | TAG_BINARY) || g_str_has_suffix(node->kind, "comprehension");
    if (is_value && !node_has(node, TAG_WRITE | TAG_CONDITION) && !name_is_self(node) &&
        !is_capitalised(node) && (!node_has(node, TAG_VARIABLE) || variable_definition(node))) {
        wrap_value(self, node);
    }
}
