/* Turns Python's expressions into the language-neutral trees of source/code.h. What has no kind of its own
 * there becomes a list of its parts. */
#include <string.h>

#include "source/python/reader.h"

static Code *leaf(PythonReader *self, CodeKind kind, const SyntaxNode *source) {
    return python_finish(self, python_begin(self, kind, source));
}

static void read_parts(PythonReader *self, const SyntaxNode *node) {
    PYTHON_EACH_PART(part, node) {
        python_read_expression(self, part);
    }
}

/* Returns the innermost scope that binds the name, or NULL. A function does not see into the class around it.
 */
static const PythonScope *scope_of(const PythonReader *self, Name name) {
    for (const PythonScope *scope = self->scope; scope; scope = scope->outer) {
        bool is_visible = scope == self->scope || scope->method->kind != METHOD_INITIALISER;
        if (is_visible && (scope->self == name || g_hash_table_lookup(scope->variables, name) ||
                           g_hash_table_contains(scope->functions, name))) {
            return scope;
        }
    }
    return NULL;
}

static void read_name(PythonReader *self, const SyntaxNode *node) {
    Name name = python_name(self, node);
    const PythonScope *scope = scope_of(self, name);
    Code *code = leaf(self, CODE_NAME, node);
    code->name = name;
    code->variable = scope ? g_hash_table_lookup(scope->variables, name) : NULL;
    if (scope && scope->self == name && !code->variable) {
        code->is_class = scope->method->modifiers & MODIFIER_STATIC;
        code->kind = code->is_class ? CODE_NAME : CODE_THIS;
        code->type = scope->class->class;
    }
}

static Code *read_attribute(PythonReader *self, const SyntaxNode *node, CodeKind kind,
                            const SyntaxNode *arguments) {
    const SyntaxNode *name = node_field(node, "attribute");
    unsigned index = python_begin(self, kind, name ? name : node);
    python_read_expression(self, node_field(node, "object"));
    read_parts(self, arguments);
    Code *code = python_finish(self, index);
    code->name = python_name(self, name ? name : node);
    return code;
}

static void read_call(PythonReader *self, const SyntaxNode *node) {
    const SyntaxNode *function = node_field(node, "function"), *arguments = node_field(node, "arguments");
    bool is_list = node_is(arguments, "argument_list");
    Name name = node_is(function, "identifier") ? python_name(self, function) : NULL;
    const PythonScope *scope = name ? scope_of(self, name) : NULL;
    const SourceMethod *nested = scope ? g_hash_table_lookup(scope->functions, name) : NULL;
    unsigned index = self->code->len;
    if (node_spells(function, "super")) {
        python_begin(self, CODE_SUPER, node);
        return;
    }
    if (node_is(function, "attribute")) {
        read_attribute(self, function, CODE_CALL, NULL);
    } else if (name && (nested || !scope)) {
        Code *call = leaf(self, CODE_CALL, node);
        call->name = name;
        call->method = nested;
        python_begin(self, CODE_EMPTY, node);
    } else {
        leaf(self, CODE_CALL, node)->name = names_intern(self->names, "__call__");
        python_read_expression(self, function);
    }
    if (is_list) {
        read_parts(self, arguments);
    } else {
        python_read_expression(self, arguments);
    }
    python_finish(self, index);
}

/* An attribute that is set through `self` belongs to each object, even where the class gives it a default. */
static void note_attribute(PythonReader *self, const Code *member) {
    const PythonScope *scope = member[1].kind == CODE_THIS ? scope_of(self, member[1].name) : NULL;
    if (scope) {
        python_field(self, scope->class, member->name, 0, member->line)->modifiers &=
            ~(unsigned)MODIFIER_STATIC;
    }
}

void python_read_target(PythonReader *self, const SyntaxNode *node) {
    if (!python_descend(self, node)) {
        return;
    }
    unsigned index = self->code->len;
    if (node_is(node, "identifier")) {
        SourceVariable *variable = python_bind(self, node);
        Code *code = leaf(self, CODE_NAME, node);
        code->name = variable->name;
        code->variable = variable;
    } else if (node_is(node, "attribute")) {
        note_attribute(self, read_attribute(self, node, CODE_MEMBER, NULL));
    } else if (node_is(node, "subscript")) {
        python_read_expression(self, node);
    } else {
        python_begin(self, CODE_ELEMENTS, node);
        PYTHON_EACH_PART(part, node) {
            python_read_target(self, part);
        }
    }
    python_finish(self, index)->is_assigned = true;
    self->depth--;
}

/* In the body of a class, an annotation declares a field that dataclasses and their like take as an argument.
 */
static void note_annotation(PythonReader *self, const SyntaxNode *target, const SyntaxNode *annotation) {
    if (!annotation || !node_is(target, "identifier")) {
        return;
    }
    SourceVariable *variable = python_bind(self, target);
    const SourceClass *class = self->scope->class->class;
    bool may_be_generated =
        class->kind == CLASS_PLAIN && (class->superclass.name || class->first_line < class->line);
    variable->type = python_read_type(self, annotation);
    if (variable->kind == VARIABLE_FIELD && variable->owner == class && may_be_generated &&
        !g_strstr_len(annotation->text, annotation->end - annotation->start, "ClassVar")) {
        variable->modifiers = MODIFIER_INJECTED;
    }
}

static void read_assignment(PythonReader *self, const SyntaxNode *node, const SyntaxNode *target,
                            const SyntaxNode *value) {
    note_annotation(self, target, node_field(node, "type"));
    unsigned index = python_begin(self, value ? CODE_ASSIGN : CODE_EMPTY, node);
    if (value) {
        python_read_target(self, target);
        python_read_expression(self, value);
    }
    python_finish(self, index)->detail =
        node_is(node, "augmented_assignment") ? OPERATOR_ARITHMETIC : OPERATOR_NONE;
}

static Operator operator_of(const SyntaxNode *node) {
    if (!node_is(node, "boolean_operator")) {
        return node_is(node, "binary_operator") ? OPERATOR_ARITHMETIC : OPERATOR_NONE;
    }
    return node_child_of_kind(node, "and") ? OPERATOR_AND : OPERATOR_OR;
}

/* A run of one operator leans left and can be thousands long; it becomes one node. */
static void read_binary(PythonReader *self, const SyntaxNode *node) {
    unsigned index = python_begin(self, CODE_BINARY, node);
    const SyntaxNode *innermost = node;
    while (innermost->size > 1 && operator_of(innermost + 1) == operator_of(node)) {
        innermost++;
    }
    python_read_expression(self, node_field(innermost, "left"));
    for (const SyntaxNode *link = innermost; link >= node; link--) {
        python_read_expression(self, node_field(link, "right"));
    }
    python_finish(self, index)->detail = operator_of(node);
}

/* Adds a node whose children are these parts of `node`, counted from 0 and written as digits. */
static Code *read_as(PythonReader *self, CodeKind kind, const SyntaxNode *node, const char *places) {
    unsigned index = python_begin(self, kind, node);
    for (; *places; places++) {
        python_read_expression(self, node_child(node, *places - '0'));
    }
    return python_finish(self, index);
}

/* Each clause of a comprehension holds those after it, and the last holds its value. */
static void read_clauses(PythonReader *self, const SyntaxNode *clause, const SyntaxNode *value) {
    if (!clause) {
        python_read_expression(self, value);
        return;
    }
    if (!python_descend(self, clause)) {
        return;
    }
    bool is_loop = node_is(clause, "for_in_clause");
    unsigned index = python_begin(self, is_loop ? CODE_LOOP : CODE_CHOICE, clause);
    if (is_loop) {
        python_read_target(self, node_field(clause, "left"));
        python_read_expression(self, node_field(clause, "right"));
        python_begin(self, CODE_EMPTY, clause);
        read_clauses(self, node_next(clause), value);
    } else {
        python_read_expression(self, node_child(clause, 0));
        read_clauses(self, node_next(clause), value);
        python_begin(self, CODE_EMPTY, clause);
    }
    python_finish(self, index)->detail = is_loop ? LOOP_EACH : 0;
    self->depth--;
}

/* A list of parts has the name of the built-in collection that it makes, if it makes one. */
static void read_collection(PythonReader *self, const SyntaxNode *node) {
    static const char *const collections[] = {"list", "dict", "set"};
    unsigned index = python_begin(self, CODE_ELEMENTS, node);
    if (node_child_of_kind(node, "for_in_clause")) {
        read_clauses(self, node_child(node, 1), node_child(node, 0));
    } else {
        read_parts(self, node);
    }
    Code *code = python_finish(self, index);
    for (size_t i = 0; i < G_N_ELEMENTS(collections); i++) {
        if (g_str_has_prefix(node->kind, collections[i]) && !strstr(node->kind, "splat")) {
            code->name = name_cache_find(self->cache, collections[i], strlen(collections[i]))->name;
        }
    }
}

/* What a long literal says is never asked for. */
enum { MOST_LITERAL_BYTES = 64 };

static void read_literal(PythonReader *self, const SyntaxNode *node) {
    bool has_values = node_child_of_kind(node, "interpolation");
    unsigned index = has_values ? python_begin(self, CODE_BINARY, node) : 0;
    Code *code = leaf(self, CODE_LITERAL, node);
    code->name =
        name_cache_find(self->cache, node->text, MIN(node->end - node->start, MOST_LITERAL_BYTES))->name;
    code->detail = node_has(node, TAG_NULL)      ? LITERAL_NULL
                   : node_has(node, TAG_BOOLEAN) ? LITERAL_BOOLEAN
                   : node_has(node, TAG_NUMBER)  ? LITERAL_INTEGER
                                                 : LITERAL_STRING;
    if (has_values) {
        PYTHON_EACH_PART(part, node) {
            if (node_is(part, "interpolation")) {
                python_read_expression(self, node_child(part, 0));
            }
        }
        python_finish(self, index)->detail = OPERATOR_ADD;
    }
}

static void read_lambda(PythonReader *self, const SyntaxNode *node) {
    unsigned index = python_begin(self, CODE_LAMBDA, node);
    PYTHON_EACH_PART(part, self->scope->method->kind == METHOD_INITIALISER ? NULL
                                                                           : node_field(node, "parameters")) {
        if (node_is(part, "identifier")) {
            python_bind(self, part);
        }
    }
    python_read_expression(self, node_field(node, "body"));
    python_finish(self, index);
}

static void read_kind(PythonReader *self, const SyntaxNode *node) {
    if (node_is(node, "identifier")) {
        read_name(self, node);
    } else if (node_has(node, TAG_STRING | TAG_NUMBER | TAG_BOOLEAN | TAG_NULL)) {
        read_literal(self, node);
    } else if (node_is(node, "attribute")) {
        read_attribute(self, node, CODE_MEMBER, NULL);
    } else if (node_has(node, TAG_CALL)) {
        read_call(self, node);
    } else if (node_is(node, "keyword_argument")) {
        python_read_expression(self, node_field(node, "value"));
    } else if (node_is(node, "named_expression")) {
        read_assignment(self, node, node_field(node, "name"), node_field(node, "value"));
    } else if (node_has(node, TAG_ASSIGNMENT)) {
        read_assignment(self, node, node_field(node, "left"), node_field(node, "right"));
    } else if (node_is(node, "as_pattern")) {
        const SyntaxNode *alias = node_field(node, "alias");
        read_assignment(self, node, node_child(alias, 0) ? node_child(alias, 0) : alias, node_child(node, 0));
    } else if (operator_of(node) != OPERATOR_NONE) {
        read_binary(self, node);
    } else if (node_is(node, "comparison_operator")) {
        read_as(self, CODE_BINARY, node, node_child(node, 2) ? "012" : "01")->detail = OPERATOR_ORDER;
    } else if (node_has(node, TAG_UNARY)) {
        read_as(self, CODE_UNARY, node, "0")->detail =
            node_is(node, "not_operator") ? OPERATOR_NOT : OPERATOR_ARITHMETIC;
    } else if (node_is(node, "conditional_expression")) {
        read_as(self, CODE_CHOICE, node, "102");
    } else if (node_is(node, "subscript")) {
        read_as(self, CODE_INDEX, node, "01");
    } else if (node_is(node, "yield")) { /* like a call, it hands its value to other code */
        read_as(self, CODE_CALL, node, "90")->name = names_intern(self->names, "yield");
    } else if (node_is(node, "lambda")) {
        read_lambda(self, node);
    } else if (words_hold("parenthesized_expression await with_item", node->kind)) {
        python_read_expression(self, node_child(node, 0));
    } else {
        read_collection(self, node);
    }
}

void python_read_expression(PythonReader *self, const SyntaxNode *node) {
    if (python_descend(self, node)) {
        read_kind(self, node);
        self->depth--;
    }
}
