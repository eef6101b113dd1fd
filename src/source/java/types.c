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
        if (g_str_equal(type.name, "var") || g_str_equal(type.name, "val")) { /* the second is Lombok's */
            type.name = NULL;
        } else if (node->kind == JAVA_IDENTIFIER) {
            g_string_replace(g_string_assign(self->scratch, type.name), JAVA_DOT_STAND_IN, ".", 0);
            type.name = names_intern(self->names, self->scratch->str);
        }
    }
    self->depth--;
    return type;
}

typedef struct {
    const char *word;
    unsigned modifiers;
} ModifierWord;

static const ModifierWord keywords[] = {
    {"public", MODIFIER_PUBLIC}, {"private", MODIFIER_PRIVATE},           {"static", MODIFIER_STATIC},
    {"final", MODIFIER_FINAL},   {"protected", MODIFIER_PROTECTED},       {"abstract", MODIFIER_ABSTRACT},
    {"native", MODIFIER_NATIVE}, {"synchronized", MODIFIER_SYNCHRONIZED}, {0},
};

/* Annotations go by their simple names, which Spring, Jakarta, Guice and their like share. */
static const ModifierWord annotations[] = {
    {"Override", MODIFIER_OVERRIDE},
    {"Deprecated", MODIFIER_DEPRECATED},
    {"Generated", MODIFIER_GENERATED},
    {"Autowired", MODIFIER_INJECTED},
    {"Inject", MODIFIER_INJECTED},
    {"Resource", MODIFIER_INJECTED},
    {"EJB", MODIFIER_INJECTED},
    {"PersistenceContext", MODIFIER_INJECTED},
    {"PersistenceUnit", MODIFIER_INJECTED},
    {"Context", MODIFIER_INJECTED},
    {"ConfigProperty", MODIFIER_INJECTED},
    {"Reference", MODIFIER_INJECTED},
    {"Parameter", MODIFIER_INJECTED},
    {"Bean", MODIFIER_WIRING},
    {"Produces", MODIFIER_WIRING},
    {"Provides", MODIFIER_WIRING},
    {"Getter", LOMBOK_GETTERS},
    {"Setter", MODIFIER_SETTABLE},
    {"NoArgsConstructor", LOMBOK_NO_ARGUMENTS},
    {"RequiredArgsConstructor", LOMBOK_REQUIRED_ARGUMENTS},
    {"AllArgsConstructor", LOMBOK_ALL_ARGUMENTS},
    {"Builder", LOMBOK_ALL_ARGUMENTS},
    {"SuperBuilder", LOMBOK_ALL_ARGUMENTS},
    {"Data", LOMBOK_DATA | LOMBOK_GETTERS | MODIFIER_SETTABLE},
    {"Value", LOMBOK_VALUE},
    {"NonNull", LOMBOK_NON_NULL},
    {"Default", LOMBOK_DEFAULT},
    {"Slf4j", LOMBOK_LOGGER},
    {"XSlf4j", LOMBOK_LOGGER},
    {"Log", LOMBOK_LOGGER},
    {"Log4j", LOMBOK_LOGGER},
    {"Log4j2", LOMBOK_LOGGER},
    {"CommonsLog", LOMBOK_LOGGER},
    {"JBossLog", LOMBOK_LOGGER},
    {"CustomLog", LOMBOK_LOGGER},
    {"UtilityClass", LOMBOK_UTILITY},
    {0},
};

static unsigned look_up(const ModifierWord *table, const Syntax *word) {
    for (; word->text && table->word; table++) {
        if (*word->text->name == *table->word && g_str_equal(word->text->name, table->word)) {
            return table->modifiers;
        }
    }
    return 0;
}

static bool mentions(const Syntax *node, const char *word) {
    for (const Syntax *part = node; part < node + node->size; part++) {
        if (part->text && g_str_equal(part->text->name, word)) {
            return true;
        }
    }
    return false;
}

static unsigned read_annotation(const Syntax *annotation) {
    const Syntax *name = syntax_part(annotation, 0);
    unsigned modifiers = name ? look_up(annotations, name + name->size - 1) : 0;
    /* With an argument, @Produces is that of JAX-RS, and names a media type. */
    if (modifiers == MODIFIER_WIRING && syntax_part(annotation, 1) && mentions(name, "Produces")) {
        modifiers = 0;
    }
    if (name && mentions(name, "FieldDefaults") && mentions(annotation, "true")) {
        modifiers = LOMBOK_FINAL_FIELDS;
    }
    return modifiers | MODIFIER_ANNOTATED;
}

unsigned java_read_modifiers(const Syntax *declaration) {
    const Syntax *list = declaration + 1;
    unsigned modifiers = 0;
    if (declaration->size == 1 || list->kind != JAVA_MODIFIERS) {
        return 0;
    }
    SYNTAX_EACH_CHILD (child, list) {
        modifiers |= child->kind == JAVA_ANNOTATION ? read_annotation(child) : look_up(keywords, child);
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
