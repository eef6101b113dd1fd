/* Reads the small parts that Java's declarations and code share: names, types, modifiers and variables. */
#include "source/java/java.h"

enum { MOST_TYPE_ARGUMENTS = 32, MOST_NAME_BYTES = 4096 };

bool java_descend(JavaReader *self, const Syntax *node) {
    if (self->depth < CODE_MAX_DEPTH) {
        self->depth++;
        return true;
    }
    if (!self->file->problem) {
        self->file->problem = "code is nested too deep";
        self->file->problem_line = node->line;
    }
    return false;
}

Name java_read_name(JavaReader *self, const Syntax *node) {
    if (node->text) {
        return node->text->name;
    }
    g_string_truncate(self->scratch, 0);
    for (const Syntax *part = node; part < node + node->size && self->scratch->len < MOST_NAME_BYTES;
         part++) {
        if (part->kind == JAVA_ANNOTATION || part->kind == JAVA_TYPE_ARGUMENTS) {
            part += part->size - 1;
        } else if (part->kind == JAVA_IDENTIFIER || part->kind == JAVA_TYPE_NAME) {
            g_string_append(g_string_append(self->scratch, self->scratch->len ? "." : ""), part->text->name);
        }
    }
    return names_intern(self->names, self->scratch->str);
}

static uint8_t count_dimensions(const Syntax *node) {
    const Syntax *dimensions = syntax_find(node, JAVA_DIMENSIONS);
    uint8_t count = 0;
    if (dimensions) {
        SYNTAX_EACH_CHILD (child, dimensions) {
            count += syntax_is_token(child, "[");
        }
    }
    return count;
}

static void read_type_arguments(JavaReader *self, const Syntax *list, TypeUse *type) {
    unsigned count = 0;
    while (count < MOST_TYPE_ARGUMENTS && syntax_part(list, count)) {
        count++;
    }
    type->arguments = arena_new(&self->file->arena, TypeUse, count);
    type->n_arguments = count;
    for (unsigned i = 0; i < count; i++) {
        type->arguments[i] = java_read_type(self, syntax_part(list, i));
    }
}

TypeUse java_read_type(JavaReader *self, const Syntax *node) {
    TypeUse type = {0};
    if (!node || !java_descend(self, node)) {
        return type;
    }
    switch (node->kind) {
    case JAVA_VOID:
        break;
    case JAVA_GENERIC_TYPE:
        type = java_read_type(self, syntax_find_type(node));
        read_type_arguments(self, syntax_find(node, JAVA_TYPE_ARGUMENTS), &type);
        break;
    case JAVA_ARRAY_TYPE:
    case JAVA_WRAPPED_TYPE:
    case JAVA_CATCH_TYPE:
        type = java_read_type(self, syntax_find_type(node));
        type.dimensions += count_dimensions(node);
        break;
    default:
        type.name = java_read_name(self, node);
        if (g_str_equal(type.name, "var")) {
            type.name = NULL;
        } else if (node->kind == JAVA_IDENTIFIER) {
            g_string_replace(g_string_assign(self->scratch, type.name), JAVA_DOT_STAND_IN, ".", 0);
            type.name = names_intern(self->names, self->scratch->str);
        }
    }
    self->depth--;
    return type;
}

unsigned java_read_modifiers(const Syntax *declaration) {
    static const struct {
        const char *word;
        Modifier modifier;
    } words[] = {
        {"public", MODIFIER_PUBLIC},
        {"private", MODIFIER_PRIVATE},
        {"static", MODIFIER_STATIC},
        {"final", MODIFIER_FINAL},
        {"Override", MODIFIER_OVERRIDE},
        {"protected", MODIFIER_PROTECTED},
        {"abstract", MODIFIER_ABSTRACT},
        {"native", MODIFIER_NATIVE},
        {"synchronized", MODIFIER_SYNCHRONIZED},
        {"Deprecated", MODIFIER_DEPRECATED},
        {"Generated", MODIFIER_GENERATED},
    };
    const Syntax *list = declaration + 1;
    unsigned modifiers = 0;
    if (declaration->size == 1 || list->kind != JAVA_MODIFIERS) {
        return 0;
    }
    SYNTAX_EACH_CHILD (child, list) {
        const Syntax *word = child->kind == JAVA_ANNOTATION ? syntax_part(child, 0) : child;
        word = word ? word + word->size - 1 : child;
        for (size_t i = 0; word->text && i < G_N_ELEMENTS(words); i++) {
            if (g_str_equal(word->text->name, words[i].word)) {
                modifiers |= words[i].modifier;
                break;
            }
        }
    }
    return modifiers;
}

SourceVariable java_read_variable(JavaReader *self, const Syntax *declaration, const Syntax *declarator) {
    const Syntax *type = syntax_find_type(declaration);
    const Syntax *name = declarator->text ? declarator : syntax_find(declarator, JAVA_IDENTIFIER);
    SourceVariable variable = {
        .name = name ? name->text->name : NULL,
        .type = java_read_type(self, type ? type : syntax_find(declaration, JAVA_CATCH_TYPE)),
        .modifiers = java_read_modifiers(declaration),
        .line = (name ? name : declarator)->line,
        .owner = self->method ? self->method->owner : NULL,
    };
    variable.type.dimensions += count_dimensions(declarator) + (declaration->kind == JAVA_SPREAD_PARAMETER);
    return variable;
}

const Syntax *java_initial_value(const Syntax *declarator) {
    const Syntax *equals = syntax_find_token(declarator, "=");
    return equals && equals + 1 < declarator + declarator->size ? equals + 1 : NULL;
}
