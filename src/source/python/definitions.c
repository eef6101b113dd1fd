/* Python as a Language: reads a module's imports, classes and functions into the model. */
#include <string.h>

#include "base/files.h"
#include "source/language.h"
#include "source/python/reader.h"

/* A definition takes more of the stack than a statement does. */
enum { DEFINITION_DEPTH = 10 };

static void *reader_new(Names *names) {
    PythonReader *self = g_new0(PythonReader, 1);
    self->names = names;
    self->cache = name_cache_new(names);
    self->code = g_array_new(FALSE, FALSE, sizeof(Code));
    self->imports = g_array_new(FALSE, FALSE, sizeof(SourceImport));
    self->lines = g_array_new(FALSE, TRUE, sizeof(unsigned));
    return self;
}

static void reader_free(void *reader) {
    PythonReader *self = reader;
    name_cache_free(self->cache);
    g_array_unref(self->code);
    g_array_unref(self->imports);
    g_array_unref(self->lines);
    g_free(self);
}

/* A line of code has a token that is neither a comment nor part of a docstring. */
static void count_lines(PythonReader *self, const SyntaxNode *root) {
    g_array_set_size(g_array_set_size(self->lines, 0), root->last_line + 1);
    unsigned *lines = &g_array_index(self->lines, unsigned, 0);
    for (const SyntaxNode *node = root + 1; node < root + root->size;) {
        bool is_prose =
            node_has(node, TAG_COMMENT | TAG_DOCSTRING) ||
            (node_has(node, TAG_STATEMENT) && node->size > 1 && node_has(node + 1, TAG_DOCSTRING));
        bool is_token = node->size == 1 || node_has(node, TAG_STRING);
        for (unsigned line = node->line;
             is_token && !is_prose && line <= MIN(node->last_line, root->last_line); line++) {
            lines[line] |= node->end > node->start;
        }
        node += is_prose || is_token ? node->size : 1;
    }
    for (unsigned line = 1; line <= root->last_line; line++) {
        lines[line] += lines[line - 1];
    }
}

static LineCounts lines_of(const PythonReader *self, const SyntaxNode *node) {
    const unsigned *lines = &g_array_index(self->lines, unsigned, 0), last = self->lines->len - 1;
    return (LineCounts){lines[MIN(node->last_line, last)] - lines[MIN(node->line - 1, last)]};
}

static bool is_package_file(const char *path) {
    return g_str_equal(path, "__init__.py") || g_str_has_suffix(path, "/__init__.py");
}

/* A module's name starts at the highest folder above it in an unbroken line of packages. */
static Name name_module(PythonReader *self, const char *path) {
    g_autofree char *whole = g_canonicalize_filename(path, NULL);
    char *start = strrchr(whole, '/');
    *(is_package_file(whole) ? start : whole + strlen(whole) - strlen(".py")) = '\0';
    for (start = strrchr(whole, '/'); start && start > whole;) {
        g_autofree char *folder = g_strndup(whole, start - whole);
        if (!folder_holds(folder, "__init__.py")) {
            break;
        }
        start = whole + (strrchr(folder, '/') - folder);
    }
    return names_intern(self->names, g_strdelimit(start ? start + 1 : whole, "/", '.'));
}

/* Returns the module that the `from` of an import names, with a relative one made absolute. */
static char *source_module(PythonReader *self, const SyntaxNode *node) {
    g_autofree char *written = node_text(node);
    size_t dots = strspn(written, ".");
    GString *name = g_string_new(dots ? self->file->package : "");
    for (size_t step = is_package_file(self->file->path); step < dots; step++) {
        const char *dot = strrchr(name->str, '.');
        g_string_truncate(name, dot ? (size_t)(dot - name->str) : 0);
    }
    g_string_append(g_string_append(name, name->len && written[dots] ? "." : ""), written + dots);
    return g_string_free(name, FALSE);
}

void python_read_import(PythonReader *self, const SyntaxNode *node) {
    const SyntaxNode *from = node_field(node, "module_name");
    g_autofree char *module = from ? source_module(self, from) : NULL;
    PYTHON_EACH_PART(part, node) {
        const SyntaxNode *alias = node_field(part, "alias"), *name = alias ? node_field(part, "name") : part;
        /* `import a.b` binds `a`. */
        name = from || alias ? name : node_child(name, 0);
        if (name && part != from) {
            bool is_wildcard = node_is(part, "wildcard_import");
            SourceImport import = {
                is_wildcard && module ? names_intern(self->names, module)
                                      : names_join(self->names, module, python_name(self, name)),
                node->line, .is_wildcard = is_wildcard, .alias = python_name(self, alias ? alias : name)};
            g_array_append_val(self->imports, import);
        }
    }
}

TypeUse python_read_type(PythonReader *self, const SyntaxNode *annotation) {
    const SyntaxNode *name = node_is(annotation, "type") ? node_child(annotation, 0) : annotation;
    return (TypeUse){node_is(name, "identifier") || node_is(name, "attribute") ? python_name(self, name)
                                                                               : NULL};
}

SourceVariable *python_field(PythonReader *self, PythonClass *class, Name name, unsigned modifiers,
                             unsigned line) {
    SourceVariable *field = g_hash_table_lookup(class->fields, name);
    if (!field) {
        field = arena_new(&self->file->arena, SourceVariable, 1);
        *field = (SourceVariable){name,
                                  .kind = VARIABLE_FIELD,
                                  .modifiers = modifiers,
                                  .line = line,
                                  .index = class->class->n_fields++,
                                  .owner = class->class};
        g_hash_table_insert(class->fields, (gpointer)name, field);
        *class->field_link = field;
        class->field_link = &field->next;
    }
    return field;
}

SourceVariable *python_bind(PythonReader *self, const SyntaxNode *node) {
    PythonScope *scope = self->scope;
    Name name = python_name(self, node);
    SourceVariable *variable = g_hash_table_lookup(scope->variables, name);
    if (!variable && scope->method->kind == METHOD_INITIALISER) {
        variable = python_field(self, scope->class, name, MODIFIER_STATIC, node->line);
    } else if (!variable) {
        variable = arena_new(&self->file->arena, SourceVariable, 1);
        *variable = (SourceVariable){name, .line = node->line, .index = scope->method->n_variables++,
                                     .owner = scope->class->class};
    }
    g_hash_table_insert(scope->variables, (gpointer)name, variable);
    return variable;
}

static void open_class(PythonReader *self, PythonClass *open, ClassKind kind, Name name,
                       const SyntaxNode *node) {
    SourceClass *class = arena_new(&self->file->arena, SourceClass, 1);
    const SourceClass *outer =
        self->scope && self->scope->class != self->module ? self->scope->class->class : NULL;
    const SyntaxNode *whole = node_is(node_parent(node), "decorated_definition") ? node_parent(node) : node;
    *class = (SourceClass){.name = name,
                           .qualified =
                               names_join(self->names, outer ? outer->qualified : self->file->package, name),
                           .package = self->file->package,
                           .kind = kind,
                           .line = node->line,
                           .first_line = whole->line,
                           .last_line = node->last_line,
                           .file = self->file,
                           .outer = outer,
                           .top = outer ? outer->top : class,
                           .n_inner = ++self->n_classes, /* until close_class */
                           .lines = lines_of(self, whole)};
    *self->class_link = class;
    self->class_link = &class->next;
    *open = (PythonClass){class, &class->methods, &class->fields, g_hash_table_new(NULL, NULL)};
}

static void close_class(PythonReader *self, PythonClass *open) {
    SourceClass *class = open->class;
    class->n_inner = open == self->module ? 0 : self->n_classes - class->n_inner;
    if (!class->outer && open != self->module) {
        self->module->class->lines.code -= MIN(class->lines.code, self->module->class->lines.code);
    }
    g_hash_table_unref(open->fields);
}

static SourceMethod *open_scope(PythonReader *self, PythonScope *scope, PythonClass *class,
                                SourceMethod declared) {
    SourceMethod *method = arena_copy(&self->file->arena, &declared, sizeof declared);
    method->owner = class->class;
    *class->method_link = method;
    class->method_link = &method->next;
    *scope =
        (PythonScope){self->scope, class, method, g_hash_table_new(NULL, NULL), g_hash_table_new(NULL, NULL)};
    self->scope = scope;
    return method;
}

static void close_scope(PythonReader *self, const SyntaxNode *block) {
    PythonScope *scope = self->scope;
    self->depth += DEFINITION_DEPTH;
    scope->method->body = python_read_body(self, block);
    self->depth -= DEFINITION_DEPTH;
    g_hash_table_unref(scope->variables);
    g_hash_table_unref(scope->functions);
    self->scope = scope->outer;
}

static void read_initialiser(PythonReader *self, PythonClass *class, unsigned modifiers,
                             const SyntaxNode *block) {
    PythonScope scope;
    open_scope(self, &scope, class,
               (SourceMethod){.kind = METHOD_INITIALISER,
                              .modifiers = MODIFIER_STATIC | modifiers,
                              .line = block->line});
    close_scope(self, block);
}

void python_read_main(PythonReader *self, const SyntaxNode *block) {
    read_initialiser(self, self->module, MODIFIER_WIRING, block);
}

/* Tells whether the last name of a decorator is one of `words`. */
static bool is_decorated(PythonReader *self, const SyntaxNode *definition, const char *words) {
    const SyntaxNode *whole = node_parent(definition);
    PYTHON_EACH_PART(decorator, node_is(whole, "decorated_definition") ? whole : NULL) {
        const SyntaxNode *name = node_is(decorator, "decorator") ? node_child(decorator, 0) : NULL;
        name = node_is(name, "call") ? node_field(name, "function") : name;
        if (name && words_hold(words, name_last_part(python_name(self, name)))) {
            return true;
        }
    }
    return false;
}

static void read_parameters(PythonReader *self, const SyntaxNode *list, bool has_self) {
    SourceMethod *method = self->scope->method;
    unsigned count = 0;
    PYTHON_EACH_PART(part, list) {
        count++;
    }
    method->parameters = arena_new(&self->file->arena, SourceVariable, count);
    PYTHON_EACH_PART(part, list) {
        const SyntaxNode *name = node_find(part, TAG_PARAMETER);
        if (node_is(name, "identifier") && has_self && name == node_find(list, TAG_PARAMETER) &&
            !node_is(part, "list_splat_pattern")) {
            self->scope->self = python_name(self, name);
        } else if (node_is(name, "identifier")) {
            SourceVariable *parameter = &method->parameters[method->n_parameters++];
            *parameter = (SourceVariable){python_name(self, name),
                                          python_read_type(self, node_field(part, "type")),
                                          VARIABLE_PARAMETER,
                                          .line = name->line,
                                          .index = method->n_variables++,
                                          .owner = method->owner};
            g_hash_table_insert(self->scope->variables, (gpointer)parameter->name, parameter);
        }
    }
}

/* A nested function is a private method of the class around it, named after the function that holds it. */
static void read_function(PythonReader *self, const SyntaxNode *node, Name name) {
    PythonScope scope, *outer = self->scope;
    PythonClass own;
    bool is_nested = outer->method->kind != METHOD_INITIALISER;
    bool is_free = !is_nested && outer->class == self->module, is_member = !is_nested && !is_free;
    bool has_self = is_member && !is_decorated(self, node, "staticmethod");
    bool is_static = is_nested ? outer->method->modifiers & MODIFIER_STATIC
                               : !has_self || is_decorated(self, node, "classmethod");
    bool is_private = is_nested || (*name == '_' && !g_str_has_suffix(name, "__"));
    if (is_free) {
        open_class(self, &own, CLASS_FUNCTION, name, node);
    }
    SourceMethod *method = open_scope(
        self, &scope, is_free ? &own : outer->class,
        (SourceMethod){is_nested ? names_join(self->names, outer->method->name, name) : name,
                       is_member && words_hold("__init__ __post_init__", name) ? METHOD_CONSTRUCTOR
                                                                               : METHOD_PLAIN,
                       (is_private ? MODIFIER_PRIVATE : MODIFIER_PUBLIC) | (is_static ? MODIFIER_STATIC : 0) |
                           (is_free && g_str_equal(name, "main") ? MODIFIER_WIRING : 0),
                       node->line, .result = python_read_type(self, node_field(node, "return_type")),
                       .lines = lines_of(self, node)});
    if (is_nested) {
        g_hash_table_insert(outer->functions, (gpointer)name, method);
    }
    read_parameters(self, node_field(node, "parameters"), has_self);
    close_scope(self, node_field(node, "body"));
    if (is_free) {
        close_class(self, &own);
    }
}

static void read_class(PythonReader *self, const SyntaxNode *node, Name name) {
    PythonClass open;
    const SyntaxNode *bases = node_field(node, "superclasses"), *body = node_field(node, "body");
    open_class(self, &open, CLASS_PLAIN, name, node);
    SourceClass *class = open.class;
    class->interfaces = arena_new(&self->file->arena, TypeUse, bases ? bases->size : 0);
    PYTHON_EACH_PART(base, bases) {
        TypeUse type = python_read_type(self, node_is(base, "subscript") ? node_child(base, 0) : base);
        if (type.name) {
            *(class->superclass.name ? &class->interfaces[class->n_interfaces++] : &class->superclass) = type;
        }
    }
    if (body) {
        read_initialiser(self, &open, 0, body);
    }
    close_class(self, &open);
}

void python_read_definition(PythonReader *self, const SyntaxNode *node) {
    node = node_is(node, "decorated_definition") ? node_field(node, "definition") : node;
    const SyntaxNode *name = node_field(node, "name");
    if (name && node_is(node, "class_definition")) {
        read_class(self, node, python_name(self, name));
    } else if (name && !is_decorated(self, node, "overload")) {
        read_function(self, node, python_name(self, name));
    }
}

static bool says_generated(const SyntaxNode *root) {
    const SyntaxNode *code = node_child(root, 0);
    return code && source_says_generated(root->text, code->start - root->start);
}

static void read_file(void *reader, SourceFile *file, const char *text, size_t length) {
    PythonReader *self = reader;
    /* Python ends a line at a lone carriage return too, and the grammar does not. */
    g_autofree char *respelt = length && !memchr(text, '\n', length) ? g_memdup2(text, length) : NULL;
    for (size_t i = 0; respelt && i < length; i++) {
        respelt[i] = (char)(text[i] == '\r' ? '\n' : text[i]);
    }
    g_autoptr(SyntaxTree) tree = syntax_parse(".py", respelt ? respelt : text, length);
    if (!tree) {
        file->problem = "larger than the limit of 4 MB";
        return;
    }
    if (tree->error_line) {
        file->problem = "syntax error";
        file->problem_line = tree->error_line;
    }
    PythonClass module;
    self->file = file;
    self->class_link = &file->classes;
    self->module = &module;
    file->package = name_module(self, file->path);
    count_lines(self, tree->root);
    file->lines = lines_of(self, tree->root);
    g_array_set_size(self->imports, 0);
    open_class(self, &module, CLASS_MODULE, names_intern(self->names, "<module>"), tree->root);
    read_initialiser(self, &module, 0, tree->root);
    close_class(self, &module);
    self->module = NULL;
    file->n_imports = self->imports->len;
    file->imports = file->n_imports ? arena_copy(&file->arena, self->imports->data,
                                                 file->n_imports * sizeof *file->imports)
                                    : NULL;
    if (says_generated(tree->root)) {
        file->role = SOURCE_ROLE_GENERATED;
    }
}

const Language python_language = {
    .extension = ".py",
    .reader_new = reader_new,
    .reader_free = reader_free,
    .read = read_file,
};
