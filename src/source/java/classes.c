/* Reads Java's class declarations and their members into the model. */
#include <string.h>

#include "source/java/java.h"

/* A class costs several levels of depth, since its name and its tokens repeat those of all around it. */
enum { CLASS_DEPTH = 10 };

typedef struct OpenClass {
    SourceClass *class;
    SourceMethod **method_link;
    SourceVariable **field_link;
    const Syntax *components; /* of a record */
    GHashTable *local_names;  /* how many local classes have had each name */
} OpenClass;

static LineCounts count_lines(const JavaReader *self, const Syntax *first, const Syntax *end) {
    LineCounts before = self->tree.lines_up_to[first->line - 1];
    LineCounts after = self->tree.lines_up_to[MAX(end[-1].line, first->line)];
    return (LineCounts){after.code - before.code, after.declarative - before.declarative,
                        after.executable - before.executable};
}

static TypeUse *read_types(JavaReader *self, const Syntax *list, unsigned *count) {
    if (!list) {
        return NULL;
    }
    TypeUse *types = arena_new(&self->file->arena, TypeUse, list->size / 2 + 1);
    SYNTAX_EACH_CHILD (child, list) {
        if (syntax_is_type(child) && *count <= list->size / 2) {
            types[(*count)++] = java_read_type(self, child);
        }
    }
    return types;
}

static unsigned count_parts(const Syntax *list) {
    unsigned count = 0;
    SYNTAX_EACH_CHILD (child, list) {
        count += syntax_is_part(child);
    }
    return count;
}

static TypeParameter *read_type_parameters(JavaReader *self, const Syntax *list, unsigned *count) {
    if (!list) {
        return NULL;
    }
    TypeParameter *parameters = arena_new(&self->file->arena, TypeParameter, count_parts(list));
    SYNTAX_EACH_CHILD (child, list) {
        const Syntax *name = syntax_is_part(child) ? syntax_find_type(child) : NULL;
        if (name && *count < UINT8_MAX) {
            TypeUse bound = java_read_type(self, syntax_find_type(syntax_find(child, JAVA_TYPE_BOUND)));
            parameters[(*count)++] = (TypeParameter){java_read_name(self, name), bound};
        }
    }
    return parameters;
}

SourceMethod *java_add_method(JavaReader *self, MethodKind kind, unsigned modifiers, unsigned line) {
    SourceMethod *method = arena_new(&self->file->arena, SourceMethod, 1);
    *method = (SourceMethod){.kind = kind, .modifiers = modifiers, .line = line, .owner = self->class->class};
    *self->class->method_link = method;
    self->class->method_link = &method->next;
    return method;
}

static void read_body(JavaReader *self, SourceMethod *method, const Syntax *body) {
    self->method = method;
    method->body = body ? java_read_code(self, body) : NULL;
    self->method = NULL;
}

static void read_parameters(JavaReader *self, SourceMethod *method, const Syntax *list) {
    if (!list) {
        return;
    }
    method->parameters = arena_new(&self->file->arena, SourceVariable, count_parts(list));
    SYNTAX_EACH_CHILD (child, list) {
        const Syntax *declarator = child->kind == JAVA_PARAMETER ? child : NULL;
        if (child->kind == JAVA_SPREAD_PARAMETER) {
            declarator = syntax_find(child, JAVA_DECLARATOR);
            method->modifiers |= MODIFIER_VARIADIC;
        }
        if (declarator) {
            SourceVariable *parameter = &method->parameters[method->n_parameters++];
            *parameter = java_read_variable(self, child, declarator);
            parameter->kind = VARIABLE_PARAMETER;
            parameter->owner = method->owner;
            parameter->index = method->n_variables++;
        }
    }
}

static void read_method(JavaReader *self, const Syntax *node) {
    const SourceClass *class = self->class->class;
    const Syntax *name = syntax_find(node, JAVA_IDENTIFIER), *body = syntax_find(node, JAVA_BLOCK);
    if (!name) {
        return;
    }
    MethodKind kind = node->kind == JAVA_METHOD ? METHOD_PLAIN : METHOD_CONSTRUCTOR;
    SourceMethod *method = java_add_method(self, kind, java_read_modifiers(node), name->line);
    if (source_class_is_interface(class) && !(method->modifiers & MODIFIER_PRIVATE)) {
        method->modifiers |= MODIFIER_PUBLIC | (body ? 0 : MODIFIER_ABSTRACT);
    }
    if (class->kind == CLASS_ENUM && kind == METHOD_CONSTRUCTOR) {
        method->modifiers |= MODIFIER_PRIVATE;
    }
    method->name = name->text->name;
    method->modifiers |= g_str_equal(method->name, "main") ? MODIFIER_WIRING : 0;
    method->lines = count_lines(self, node, node + node->size);
    method->result = java_read_type(self, syntax_find_type(node));
    method->thrown = read_types(self, syntax_find(node, JAVA_THROWS), &method->n_thrown);
    method->type_parameters =
        read_type_parameters(self, syntax_find(node, JAVA_TYPE_PARAMETERS), &method->n_type_parameters);
    bool is_compact = node->kind == JAVA_COMPACT_CONSTRUCTOR;
    read_parameters(self, method, is_compact ? self->class->components : syntax_find(node, JAVA_PARAMETERS));
    read_body(self, method, body);
}

void java_add_field(JavaReader *self, SourceVariable declared, const Syntax *value) {
    SourceClass *class = self->class->class;
    SourceVariable *field = arena_copy(&self->file->arena, &declared, sizeof declared);
    field->owner = class;
    field->index = class->n_fields++;
    *self->class->field_link = field;
    self->class->field_link = &field->next;
    if (value) {
        SourceMethod *initialiser =
            java_add_method(self, METHOD_INITIALISER, field->modifiers & MODIFIER_STATIC, field->line);
        initialiser->name = field->name;
        read_body(self, initialiser, value);
        field->initial = initialiser->body;
    }
}

static void read_fields(JavaReader *self, const Syntax *node) {
    SYNTAX_EACH_CHILD (child, node) {
        if (child->kind == JAVA_DECLARATOR) {
            SourceVariable field = java_read_variable(self, node, child);
            field.kind = VARIABLE_FIELD;
            field.modifiers |= field.modifiers & LOMBOK_VALUE ? MODIFIER_INJECTED : 0;
            if (source_class_is_interface(self->class->class)) {
                field.modifiers |= MODIFIER_PUBLIC | MODIFIER_STATIC | MODIFIER_FINAL;
            }
            java_add_field(self, field, java_initial_value(child));
        }
    }
}

static void read_enum_constant(JavaReader *self, const Syntax *node) {
    SourceVariable constant = java_read_variable(self, node, node);
    constant.kind = VARIABLE_ENUM_CONSTANT;
    constant.type.name = self->class->class->name;
    constant.modifiers |= MODIFIER_PUBLIC | MODIFIER_STATIC | MODIFIER_FINAL;
    java_add_field(self, constant, node);
}

/* A record's components are its fields, and give it a constructor and accessors. Those come last, so that
 * any that the record declares itself are found first. */
static void read_components(JavaReader *self, const Syntax *list) {
    SourceMethod *canonical =
        java_add_method(self, METHOD_CONSTRUCTOR, MODIFIER_PUBLIC | MODIFIER_IMPLICIT, list->line);
    canonical->name = self->class->class->name;
    read_parameters(self, canonical, list);
    for (unsigned i = 0; i < canonical->n_parameters; i++) {
        SourceVariable field = canonical->parameters[i];
        field.kind = VARIABLE_FIELD;
        field.modifiers = MODIFIER_PRIVATE | MODIFIER_FINAL | MODIFIER_INJECTED;
        java_add_field(self, field, NULL);
        SourceMethod *accessor =
            java_add_method(self, METHOD_PLAIN, MODIFIER_PUBLIC | MODIFIER_IMPLICIT, field.line);
        accessor->name = field.name;
        accessor->result = field.type;
    }
}

/* Names local and anonymous classes as the compiler does. */
static Name qualify(JavaReader *self, const SourceClass *class) {
    OpenClass *outer = self->class;
    if (!class->within) {
        return names_join(self->names, outer ? outer->class->qualified : class->package, class->name);
    }
    if (!outer->local_names) {
        outer->local_names = g_hash_table_new(NULL, NULL);
    }
    unsigned number = GPOINTER_TO_UINT(g_hash_table_lookup(outer->local_names, class->name)) + 1;
    g_hash_table_insert(outer->local_names, (gpointer) class->name, GUINT_TO_POINTER(number));
    g_string_printf(self->scratch, "%s$%u%s", outer->class->qualified, number, class->name);
    return names_intern(self->names, self->scratch->str);
}

static SourceClass *add_class(JavaReader *self, ClassKind kind, Name name, unsigned line) {
    SourceClass *class = arena_new(&self->file->arena, SourceClass, 1);
    *class = (SourceClass){
        .name = name ? name : names_intern(self->names, ""),
        .package = self->file->package,
        .kind = kind,
        .line = line,
        .file = self->file,
        .outer = self->class ? self->class->class : NULL,
        .top = self->class ? self->class->class->top : class,
        .within = self->method,
    };
    class->qualified = qualify(self, class);
    if (class->outer && !class->within && source_class_is_interface(class->outer)) {
        class->modifiers |= MODIFIER_PUBLIC | MODIFIER_STATIC;
    }
    if (class->outer && kind != CLASS_PLAIN && kind != CLASS_ANONYMOUS) {
        class->modifiers |= MODIFIER_STATIC;
    }
    if (self->method && name) {
        class->next_local = self->method->local_classes;
        self->method->local_classes = class;
    }
    *self->class_link = class;
    self->class_link = &class->next;
    self->n_classes++;
    return class;
}

/* Reads the header and members of `class` from the nodes from `first` up to `end`. */
static void fill_class(JavaReader *self, SourceClass *class, const Syntax *first, const Syntax *end) {
    OpenClass open = {class, &class->methods, &class->fields}, *outer = self->class;
    SourceMethod *within = self->method;
    unsigned classes_before = self->n_classes;
    self->class = &open;
    self->method = NULL;
    self->depth += CLASS_DEPTH;
    for (const Syntax *node = first; node < end; node += node->size) {
        if (node->kind == JAVA_SUPERCLASS) {
            class->superclass = java_read_type(self, syntax_find_type(node));
        } else if (node->kind == JAVA_INTERFACES && !class->interfaces) {
            class->interfaces = read_types(self, syntax_find(node, JAVA_TYPE_LIST), &class->n_interfaces);
        } else if (node->kind == JAVA_TYPE_PARAMETERS && !class->type_parameters) {
            class->type_parameters = read_type_parameters(self, node, &class->n_type_parameters);
        } else if (node->kind == JAVA_PARAMETERS && class->kind == CLASS_RECORD) {
            open.components = node;
        }
    }
    java_read_members(self, first, end);
    if (open.components) {
        read_components(self, open.components);
    }
    java_add_lombok_members(self, class);
    self->depth -= CLASS_DEPTH;
    self->class = outer;
    self->method = within;
    g_clear_pointer(&open.local_names, g_hash_table_unref);

    class->n_inner = self->n_classes - classes_before;
    class->first_line = first->line;
    class->last_line = MAX(end[-1].line, first->line);
    class->lines = count_lines(self, first, end);
    unsigned *tokens = arena_new(&self->file->arena, unsigned, TOKEN_COUNTS);
    java_parser_count_tokens(self->parser, first, end, self->tree.root,
                             outer ? self->tree.root : self->header_end, tokens);
    class->tokens = tokens;
}

SourceClass *java_read_class(JavaReader *self, const Syntax *node, const TypeUse *parent) {
    static const ClassKind kinds[] = {CLASS_PLAIN, CLASS_INTERFACE, CLASS_ENUM, CLASS_RECORD,
                                      CLASS_ANNOTATION};
    const Syntax *name = parent ? NULL : syntax_find(node, JAVA_IDENTIFIER);
    if ((!parent && !name) || !java_descend(self, node)) {
        return NULL;
    }
    SourceClass *class = add_class(self, parent ? CLASS_ANONYMOUS : kinds[node->kind - JAVA_CLASS],
                                   name ? name->text->name : NULL, (name ? name : node)->line);
    class->modifiers |= java_read_modifiers(node);
    if (parent) {
        class->superclass = *parent;
    }
    fill_class(self, class, node + (node->size > 1), node + node->size);
    self->depth--;
    return class;
}

void java_read_compact_class(JavaReader *self, const Syntax *first, const Syntax *end) {
    g_autofree char *name = g_path_get_basename(self->file->path);
    name[strcspn(name, ".")] = '\0';
    SourceClass *class = add_class(self, CLASS_PLAIN, names_intern(self->names, name), first->line);
    class->modifiers |= MODIFIER_FINAL;
    fill_class(self, class, first, end);
}

/* Where braces do not match, the parser leaves a class's keyword, name and members loose in an error node. */
static bool read_loose_class(JavaReader *self, const Syntax *keyword, const Syntax *end) {
    bool is_interface = syntax_is_token(keyword, "interface"), is_enum = syntax_is_token(keyword, "enum");
    if (!(is_interface || is_enum || syntax_is_token(keyword, "class")) || keyword + 1 == end ||
        keyword[1].kind != JAVA_IDENTIFIER || !java_descend(self, keyword)) {
        return false;
    }
    ClassKind kind = is_interface ? CLASS_INTERFACE : is_enum ? CLASS_ENUM : CLASS_PLAIN;
    fill_class(self, add_class(self, kind, keyword[1].text->name, keyword[1].line), keyword + 1, end);
    self->depth--;
    return true;
}

static void read_member(JavaReader *self, const Syntax *node) {
    switch (node->kind) {
    case JAVA_METHOD:
    case JAVA_CONSTRUCTOR:
    case JAVA_COMPACT_CONSTRUCTOR:
        read_method(self, node);
        break;
    case JAVA_FIELD:
    case JAVA_LOCALS: /* in a compact file or after an error, a field is parsed as a statement */
        read_fields(self, node);
        break;
    case JAVA_ENUM_CONSTANT:
        read_enum_constant(self, node);
        break;
    case JAVA_BLOCK:
        read_body(self, java_add_method(self, METHOD_INITIALISER, 0, node->line), node);
        break;
    case JAVA_STATIC_INITIALISER:
        read_body(self, java_add_method(self, METHOD_INITIALISER, MODIFIER_STATIC, node->line),
                  syntax_find(node, JAVA_BLOCK));
        break;
    default:
        break;
    }
}

void java_read_members(JavaReader *self, const Syntax *first, const Syntax *end) {
    for (const Syntax *node = first; node < end;) {
        if (node->kind == JAVA_BODY || node->kind == JAVA_ERROR) {
            node++;
            continue;
        }
        if (node->kind >= JAVA_CLASS && node->kind <= JAVA_ANNOTATION_TYPE) {
            java_read_class(self, node, NULL);
        } else if (self->tree.error_line && !self->class && read_loose_class(self, node, end)) {
            return;
        } else if (self->class) {
            read_member(self, node);
        }
        node += node->size;
    }
}
