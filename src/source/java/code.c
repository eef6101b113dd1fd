/* Turns Java's statements and expressions into the language-neutral trees of source/code.h. */
#include "source/java/java.h"

static void read_node(JavaReader *self, const Syntax *node);

static Code *at(JavaReader *self, unsigned index) {
    return &g_array_index(self->code, Code, index);
}

/* Adds a node without children, and returns its index. Nodes added until `finish` become its children. */
static unsigned begin(JavaReader *self, CodeKind kind, const Syntax *source) {
    Code code = {.kind = kind, .size = 1, .line = source->line};
    g_array_append_val(self->code, code);
    return self->code->len - 1;
}

static Code *finish(JavaReader *self, unsigned index) {
    at(self, index)->size = self->code->len - index;
    return at(self, index);
}

static Code *leaf(JavaReader *self, CodeKind kind, const Syntax *source) {
    return at(self, begin(self, kind, source));
}

/* Adds exactly one child: `node`, or an empty one where that is NULL. */
static void read_or_empty(JavaReader *self, const Syntax *node, const Syntax *parent) {
    if (node) {
        read_node(self, node);
    } else {
        leaf(self, CODE_EMPTY, parent);
    }
}

static void read_parts(JavaReader *self, const Syntax *node) {
    if (node) {
        SYNTAX_EACH_CHILD (child, node) {
            if (syntax_is_part(child)) {
                read_node(self, child);
            }
        }
    }
}

/* Adds a node whose children are the parts of `node`: at least `least`, whatever errors the source has. */
static Code *read_as(JavaReader *self, CodeKind kind, const Syntax *node, unsigned least) {
    unsigned index = begin(self, kind, node);
    read_parts(self, node);
    for (unsigned count = code_count_children(finish(self, index)); count < least; count++) {
        leaf(self, CODE_EMPTY, node);
    }
    return finish(self, index);
}

static void add_type(JavaReader *self, TypeUse type, const Syntax *source) {
    leaf(self, CODE_TYPE, source)->written = arena_copy(&self->file->arena, &type, sizeof type);
}

static void add_class(JavaReader *self, const Syntax *node, const TypeUse *parent) {
    SourceClass *class = java_read_class(self, node, parent);
    leaf(self, class ? CODE_CLASS : CODE_EMPTY, node)->declared = class;
}

static void read_declaration(JavaReader *self, const Syntax *declaration, const Syntax *declarator) {
    SourceVariable variable = java_read_variable(self, declaration, declarator);
    variable.index = self->method->n_variables++;
    unsigned index = begin(self, CODE_DECLARE, declarator);
    const Syntax *value = java_initial_value(declarator);
    if (value) {
        read_node(self, value);
    }
    finish(self, index)->variable = arena_copy(&self->file->arena, &variable, sizeof variable);
}

static void read_locals(JavaReader *self, const Syntax *node) {
    unsigned index = begin(self, CODE_LOCALS, node);
    SYNTAX_EACH_CHILD (child, node) {
        if (child->kind == JAVA_DECLARATOR) {
            read_declaration(self, node, child);
        }
    }
    finish(self, index);
}

/* Returns the child that follows the token `text`, or NULL. */
static const Syntax *after_token(const Syntax *node, const char *text) {
    const Syntax *token = syntax_find_token(node, text);
    return token && token + 1 < node + node->size ? token + 1 : NULL;
}

static void read_for(JavaReader *self, const Syntax *node) {
    const Syntax *child = after_token(node, "("), *end = node + node->size;
    child = child ? child : end;
    for (int clause = 0; clause < 3; clause++) {
        bool is_condition = clause == 1, is_over = false;
        unsigned index = is_condition ? self->code->len : begin(self, CODE_ELEMENTS, node);
        for (; child < end && !is_over; child += child->size) {
            if (syntax_is_part(child) && (!is_condition || self->code->len == index)) {
                read_node(self, child);
            }
            is_over = child->kind == JAVA_LOCALS || syntax_is_token(child, clause == 2 ? ")" : ";");
        }
        if (!is_condition) {
            finish(self, index);
        } else if (self->code->len == index) {
            leaf(self, CODE_EMPTY, node);
        }
    }
    read_or_empty(self, child < end ? child : NULL, node);
}

static void read_loop(JavaReader *self, const Syntax *node) {
    unsigned index = begin(self, CODE_LOOP, node);
    if (node->kind == JAVA_FOR) {
        read_for(self, node);
    } else if (node->kind == JAVA_FOR_EACH) {
        read_declaration(self, node, node);
        read_or_empty(self, after_token(node, ":"), node);
        leaf(self, CODE_EMPTY, node);
        read_or_empty(self, after_token(node, ")"), node);
    } else {
        const Syntax *condition = after_token(node, "while");
        const Syntax *body = node->kind == JAVA_DO ? after_token(node, "do") : syntax_part(node, 1);
        leaf(self, CODE_EMPTY, node);
        read_or_empty(self, condition, node);
        leaf(self, CODE_EMPTY, node);
        read_or_empty(self, body != condition ? body : NULL, node);
    }
    finish(self, index)->detail = node->kind == JAVA_DO         ? LOOP_DO
                                  : node->kind == JAVA_FOR_EACH ? LOOP_EACH
                                                                : LOOP_WHILE;
}

static void read_if(JavaReader *self, const Syntax *node) {
    unsigned index = begin(self, CODE_IF, node);
    const Syntax *then = syntax_part(node, 1), *otherwise = after_token(node, "else");
    read_or_empty(self, syntax_part(node, 0), node);
    read_or_empty(self, then != otherwise ? then : NULL, node);
    if (otherwise && otherwise != syntax_part(node, 0)) {
        read_node(self, otherwise);
    }
    finish(self, index);
}

/* Adds what a label or `instanceof` matches. A record pattern gives its type, then what it binds. */
static void read_pattern(JavaReader *self, const Syntax *node) {
    for (const Syntax *part = node, *end = node + node->size; part < end;) {
        const Syntax *name = syntax_find(part, JAVA_IDENTIFIER);
        if (part->kind == JAVA_TYPE_PATTERN && name && syntax_find_type(part)) {
            read_declaration(self, part, name);
        } else if (part->kind == JAVA_IDENTIFIER || syntax_is_type(part)) {
            add_type(self, java_read_type(self, part), part);
        } else if (part == node && part->kind != JAVA_PATTERN) {
            read_node(self, part);
        }
        part += part->kind == JAVA_PATTERN ? 1 : part->size;
    }
}

/* Each label becomes a case, and the statements go to the last. */
static void read_cases(JavaReader *self, const Syntax *group) {
    const Syntax *end = group + group->size;
    for (const Syntax *child = group + 1; child < end && child->kind == JAVA_SWITCH_LABEL;) {
        unsigned index = begin(self, CODE_CASE, child);
        bool is_default = syntax_find_token(child, "default");
        SYNTAX_EACH_CHILD (label, child) {
            if (label->kind == JAVA_PATTERN) {
                read_pattern(self, label);
            } else if (label->kind == JAVA_IDENTIFIER && g_str_equal(label->text->name, "default")) {
                is_default = true;
            } else if (syntax_is_part(label)) {
                read_node(self, label);
            }
        }
        unsigned body = begin(self, CODE_BLOCK, child);
        for (child += child->size; child < end && child->kind != JAVA_SWITCH_LABEL; child += child->size) {
            if (syntax_is_part(child)) {
                read_node(self, child);
            }
        }
        finish(self, body);
        finish(self, index)->detail =
            (is_default ? CASE_DEFAULT : 0) | (group->kind == JAVA_SWITCH_RULE ? CASE_NO_FALL_THROUGH : 0);
    }
}

static void read_switch(JavaReader *self, const Syntax *node) {
    unsigned index = begin(self, CODE_SWITCH, node);
    const Syntax *block = syntax_find(node, JAVA_SWITCH_BLOCK);
    read_or_empty(self, syntax_find(node, JAVA_PARENTHESES), node);
    if (block) {
        SYNTAX_EACH_CHILD (group, block) {
            read_cases(self, group);
        }
    }
    finish(self, index);
}

static void read_try(JavaReader *self, const Syntax *node) {
    unsigned index = begin(self, CODE_TRY, node);
    read_or_empty(self, syntax_find(node, JAVA_RESOURCES), node);
    read_or_empty(self, syntax_find(node, JAVA_BLOCK), node);
    SYNTAX_EACH_CHILD (child, node) {
        if (child->kind == JAVA_CATCH || child->kind == JAVA_FINALLY) {
            read_node(self, child);
        }
    }
    finish(self, index);
}

static void read_catch(JavaReader *self, const Syntax *node) {
    unsigned index = begin(self, CODE_CATCH, node);
    const Syntax *parameter = syntax_find(node, JAVA_PARAMETER),
                 *types = syntax_find(parameter, JAVA_CATCH_TYPE);
    if (types) {
        read_declaration(self, parameter, parameter);
        SYNTAX_EACH_CHILD (type, types) {
            if (type > types + 1 && syntax_is_type(type)) {
                read_node(self, type);
            }
        }
    }
    read_or_empty(self, syntax_find(node, JAVA_BLOCK), node);
    finish(self, index);
}

static const Syntax *last_identifier(const Syntax *node) {
    const Syntax *last = NULL;
    SYNTAX_EACH_CHILD (child, node) {
        last = child->kind == JAVA_IDENTIFIER ? child : last;
    }
    return last;
}

/* Reads `object.name`, `object.name(arguments)`, `name(arguments)` and `object::name`. */
static void read_selection(JavaReader *self, CodeKind kind, const Syntax *node) {
    const Syntax *object = syntax_part(node, 0), *name = last_identifier(node);
    const Syntax *second = syntax_part(node, 1);
    if (kind != CODE_CALL && name == object) {
        name = NULL;
    }
    if (kind == CODE_MEMBER && second && second->kind == JAVA_THIS) {
        kind = CODE_THIS;
    }
    unsigned index = begin(self, kind, name ? name : node);
    if (second && second->kind == JAVA_SUPER) {
        object = second;
    }
    read_or_empty(self, object != name && object && object->kind != JAVA_ARGUMENTS ? object : NULL, node);
    read_parts(self, syntax_find(node, JAVA_ARGUMENTS));
    finish(self, index)->name = name ? name->text->name : NULL;
}

static void read_creation(JavaReader *self, const Syntax *node) {
    unsigned index = begin(self, CODE_NEW, node);
    TypeUse type = node->kind == JAVA_NEW ? java_read_type(self, syntax_find_type(node))
                                          : (TypeUse){.name = self->method->owner->name};
    const Syntax *body = syntax_find(node, JAVA_BODY);
    add_type(self, type, node);
    read_parts(self, syntax_find(node, JAVA_ARGUMENTS));
    if (body) {
        add_class(self, body, &type);
    }
    finish(self, index);
}

static void read_array_creation(JavaReader *self, const Syntax *node) {
    unsigned index = begin(self, CODE_NEW_ARRAY, node);
    add_type(self, java_read_type(self, syntax_find_type(node)), node);
    TypeUse *type = at(self, index + 1)->written;
    SYNTAX_EACH_CHILD (child, node) {
        type->dimensions += child->kind == JAVA_DIMENSIONS ? child->size / 2 : child->kind == JAVA_ARRAY_SIZE;
        if (child->kind == JAVA_ARRAY_SIZE || child->kind == JAVA_ELEMENTS) {
            read_parts(self, child);
        }
    }
    finish(self, index);
}

static void read_delegation(JavaReader *self, const Syntax *node) {
    unsigned index = begin(self, CODE_DELEGATE, node);
    leaf(self, syntax_find(node, JAVA_SUPER) ? CODE_SUPER : CODE_THIS, node);
    read_parts(self, syntax_find(node, JAVA_ARGUMENTS));
    finish(self, index);
}

static Operator read_operator(const Syntax *node) {
    const Syntax *token = syntax_find(node, JAVA_TOKEN);
    const char *text = token ? token->text->name : "=";
    bool is_doubled = text[0] == text[1];
    switch (text[0]) {
    case '&':
        return is_doubled ? OPERATOR_AND : OPERATOR_BITS;
    case '|':
        return is_doubled ? OPERATOR_OR : OPERATOR_BITS;
    case '=':
        return is_doubled ? OPERATOR_EQUAL : OPERATOR_NONE;
    case '!':
        return text[1] ? OPERATOR_UNEQUAL : OPERATOR_NOT;
    case '<':
    case '>':
        return is_doubled ? OPERATOR_BITS : OPERATOR_ORDER;
    case '+':
        return is_doubled ? OPERATOR_STEP : OPERATOR_ADD;
    case '^':
    case '~':
        return OPERATOR_BITS;
    default:
        return is_doubled ? OPERATOR_STEP : OPERATOR_ARITHMETIC;
    }
}

/* A run of one operator leans left and can be thousands long; it becomes one node. */
static void read_binary(JavaReader *self, const Syntax *node) {
    unsigned index = begin(self, CODE_BINARY, node);
    Operator operation = read_operator(node);
    const Syntax *innermost = node;
    while (innermost->size > 1 && innermost[1].kind == JAVA_BINARY &&
           read_operator(innermost + 1) == operation) {
        innermost++;
    }
    read_or_empty(self, syntax_part(innermost, 0), node);
    for (const Syntax *link = innermost; link >= node; link--) {
        read_or_empty(self, syntax_part(link, 1), node);
    }
    finish(self, index)->detail = operation;
}

static void read_operation(JavaReader *self, CodeKind kind, const Syntax *node) {
    Code *code = read_as(self, kind, node, kind == CODE_ASSIGN ? 2 : 1);
    code->detail = read_operator(node);
    code[1].is_assigned = kind == CODE_ASSIGN || code->detail == OPERATOR_STEP;
}

static void read_instanceof(JavaReader *self, const Syntax *node) {
    unsigned index = begin(self, CODE_INSTANCEOF, node);
    const Syntax *value = syntax_part(node, 0), *name = last_identifier(node), *match = syntax_part(node, 1);
    read_or_empty(self, value, node);
    if (name && name != value) {
        read_declaration(self, node, name);
    } else if (match) {
        read_pattern(self, match);
    }
    finish(self, index);
}

static void read_lambda(JavaReader *self, const Syntax *node) {
    unsigned index = begin(self, CODE_LAMBDA, node);
    const Syntax *parameters = syntax_part(node, 0);
    if (parameters && parameters->kind == JAVA_IDENTIFIER) {
        read_declaration(self, parameters, parameters);
    } else if (parameters && parameters->kind == JAVA_PARAMETERS) {
        SYNTAX_EACH_CHILD (child, parameters) {
            if (child->kind == JAVA_IDENTIFIER || child->kind == JAVA_PARAMETER) {
                read_declaration(self, child, child);
            }
        }
    }
    read_or_empty(self, syntax_part(node, 1), node);
    finish(self, index);
}

static void read_labelled(JavaReader *self, CodeKind kind, const Syntax *node) {
    unsigned index = begin(self, kind, node);
    const Syntax *label = syntax_find(node, JAVA_IDENTIFIER);
    if (kind == CODE_LABEL) {
        read_or_empty(self, syntax_part(node, 1), node);
    }
    finish(self, index)->name = label ? label->text->name : NULL;
}

/* The nodes whose parts are their children as they stand, with the least number of those. */
static const struct {
    uint8_t kind, least;
} plain_nodes[JAVA_STRING + 1] = {
    [JAVA_BLOCK] = {CODE_BLOCK, 0},
    [JAVA_RESOURCES] = {CODE_LOCALS, 0},
    [JAVA_EXPRESSION_STATEMENT] = {CODE_EVALUATE, 1},
    [JAVA_GUARD] = {CODE_GUARD, 1},
    [JAVA_FINALLY] = {CODE_FINALLY, 1},
    [JAVA_RETURN] = {CODE_RETURN, 0},
    [JAVA_THROW] = {CODE_THROW, 1},
    [JAVA_YIELD] = {CODE_YIELD, 1},
    [JAVA_ASSERT] = {CODE_ASSERT, 1},
    [JAVA_SYNCHRONIZED] = {CODE_LOCK, 2},
    [JAVA_ELEMENTS] = {CODE_ELEMENTS, 0},
    [JAVA_INDEX] = {CODE_INDEX, 2},
    [JAVA_TERNARY] = {CODE_CHOICE, 3},
    [JAVA_CAST] = {CODE_CAST, 2},
    [JAVA_CLASS_LITERAL] = {CODE_TYPE_VALUE, 1},
    [JAVA_THIS] = {CODE_THIS, 0},
    [JAVA_SUPER] = {CODE_SUPER, 0},
};

static void read_special(JavaReader *self, const Syntax *node) {
    switch (node->kind) {
    case JAVA_IDENTIFIER:
        leaf(self, CODE_NAME, node)->name = node->text->name;
        break;
    case JAVA_PARENTHESES:
        read_or_empty(self, syntax_part(node, 0), node);
        break;
    case JAVA_LOCALS:
        read_locals(self, node);
        break;
    case JAVA_RESOURCE:
        if (syntax_find_type(node)) {
            read_declaration(self, node, node);
        } else {
            read_or_empty(self, syntax_part(node, 0), node);
        }
        break;
    case JAVA_IF:
        read_if(self, node);
        break;
    case JAVA_WHILE:
    case JAVA_DO:
    case JAVA_FOR:
    case JAVA_FOR_EACH:
        read_loop(self, node);
        break;
    case JAVA_SWITCH:
        read_switch(self, node);
        break;
    case JAVA_TRY:
        read_try(self, node);
        break;
    case JAVA_CATCH:
        read_catch(self, node);
        break;
    case JAVA_BREAK:
        read_labelled(self, CODE_BREAK, node);
        break;
    case JAVA_CONTINUE:
        read_labelled(self, CODE_CONTINUE, node);
        break;
    case JAVA_LABELLED:
        read_labelled(self, CODE_LABEL, node);
        break;
    case JAVA_DELEGATION:
        read_delegation(self, node);
        break;
    case JAVA_FIELD_ACCESS:
        read_selection(self, CODE_MEMBER, node);
        break;
    case JAVA_CALL:
        read_selection(self, CODE_CALL, node);
        break;
    case JAVA_REFERENCE:
        read_selection(self, CODE_REFERENCE, node);
        break;
    case JAVA_NEW:
    case JAVA_ENUM_CONSTANT:
        read_creation(self, node);
        break;
    case JAVA_NEW_ARRAY:
        read_array_creation(self, node);
        break;
    case JAVA_ASSIGNMENT:
        read_operation(self, CODE_ASSIGN, node);
        break;
    case JAVA_UNARY:
        read_operation(self, CODE_UNARY, node);
        break;
    case JAVA_BINARY:
        read_binary(self, node);
        break;
    case JAVA_INSTANCEOF:
        read_instanceof(self, node);
        break;
    case JAVA_LAMBDA:
        read_lambda(self, node);
        break;
    default:
        leaf(self, CODE_EMPTY, node);
    }
}

/* Adds exactly one node, with its children. */
static void read_node(JavaReader *self, const Syntax *node) {
    node += node->kind == JAVA_EXPRESSION_STATEMENT && node->size > 1 && node[1].kind == JAVA_DELEGATION;
    if (!java_descend(self, node)) {
        leaf(self, CODE_EMPTY, node);
        return;
    }
    if (plain_nodes[node->kind].kind != CODE_EMPTY) {
        read_as(self, plain_nodes[node->kind].kind, node, plain_nodes[node->kind].least);
    } else if (node->kind >= JAVA_NULL) {
        Code *literal = leaf(self, CODE_LITERAL, node);
        literal->detail = node->kind - JAVA_NULL;
        literal->name = node->text->name;
    } else if (syntax_is_type(node)) {
        add_type(self, java_read_type(self, node), node);
    } else if (node->kind >= JAVA_CLASS && node->kind <= JAVA_ANNOTATION_TYPE) {
        add_class(self, node, NULL);
    } else {
        read_special(self, node);
    }
    self->depth--;
}

Code *java_read_code(JavaReader *self, const Syntax *node) {
    unsigned start = self->code->len;
    read_node(self, node);
    Code *code = arena_copy(&self->file->arena, at(self, start), (self->code->len - start) * sizeof(Code));
    g_array_set_size(self->code, start);
    return code;
}
