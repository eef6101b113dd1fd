/* Lists, from a module's syntax tree, its functions and the names that it assigns, imports and reads.
 *
 * The tree is walked once in the order of the text. The classes around the current node are kept on a stack.
 */
#include "source/python/names.h"

#include <string.h>

#include "source/syntax/outline.h"

/* A class or function that the walk is inside. */
typedef struct {
    const SyntaxNode *node;
    const char *const *classes;
    bool in_function;
} Scope;

typedef struct {
    PythonNames *names;
    GStringChunk *strings;
    GString *word;
    GHashTable *assigned; /* the names of the constants so far */
} Reader;

static const char *intern(Reader *self, const SyntaxNode *node) {
    g_string_append_len(g_string_truncate(self->word, 0), node->text, node->end - node->start);
    return g_string_chunk_insert_const(self->strings, self->word->str);
}

static const char *qualifier_of(Reader *self, const SyntaxNode *member) {
    const SyntaxNode *left = node_field(node_parent(member), "object");
    left = node_is(left, "attribute") ? node_field(left, "attribute") : left;
    return node_is(left, "identifier") ? intern(self, left) : "";
}

static bool is_called(const SyntaxNode *name, const SyntaxNode *whole) {
    return node_has(name, TAG_CALLEE) || node_is(node_parent(whole), "decorator");
}

static void add_read(Reader *self, const SyntaxNode *name, Scope scope, uint32_t line) {
    bool is_member = node_has(name, TAG_MEMBER);
    const SyntaxNode *whole = is_member ? node_parent(name) : name;
    if (node_is(name, "identifier") && (node_has(whole, TAG_READ) || node_has(name, TAG_CALLEE))) {
        PythonRead read = {intern(self, name),     is_member ? qualifier_of(self, name) : NULL,
                           scope.classes,          scope.in_function,
                           is_called(name, whole), line};
        g_array_append_val(self->names->reads, read);
    }
}

static void add_reads(Reader *self, const SyntaxNode *top, Scope scope, uint32_t line) {
    NODE_EACH (node, top) {
        add_read(self, node, scope, line);
    }
}

/* Takes `A = `, `A, B = `, `A: T = `, `A[k] = ` and `A += `. */
static void add_constants(Reader *self, const SyntaxNode *assignment, Scope scope) {
    NODE_EACH (node, assignment) {
        const SyntaxNode *name = node_has(node, TAG_INDEX) ? node_child(node, 0) : node;
        if (node_has(node, TAG_WRITE) && node_has(name, TAG_VARIABLE) &&
            node_has(node_enclosing(node, TAG_ASSIGNMENT | TAG_LOOP), TAG_ASSIGNMENT)) {
            PythonConstant constant = {intern(self, name), scope.classes ? scope.classes[0] : NULL,
                                       assignment->line};
            g_array_append_val(self->names->constants, constant);
            g_hash_table_add(self->assigned, (char *)constant.name);
        }
    }
    add_reads(self, node_field(assignment, "right"), scope, assignment->line);
}

static const char *const *add_class(Reader *self, const SyntaxNode *class) {
    GPtrArray *names = g_ptr_array_new_null_terminated(1, NULL, true);
    for (const SyntaxNode *node = class; node < node_field(class, "body"); node++) {
        if (node_is(node, "identifier")) {
            g_ptr_array_add(names, (char *)intern(self, node));
        }
    }
    g_ptr_array_add(self->names->classes, g_ptr_array_free(names, false));
    return self->names->classes->pdata[self->names->classes->len - 1];
}

static void add_imports(Reader *self, const SyntaxNode *import) {
    NODE_EACH (node, import) {
        if (node_is(node, "identifier") || node_is(node, "wildcard_import")) {
            g_hash_table_add(self->names->imported, (char *)intern(self, node));
        }
    }
}

/* The name of a decorator, without its module and arguments. */
static const char *decorator_name(Reader *self, const SyntaxNode *decorator) {
    const SyntaxNode *value = node_child(decorator, 0);
    value = node_is(value, "call") ? node_field(value, "function") : value;
    value = node_is(value, "attribute") ? node_field(value, "attribute") : value;
    return value ? intern(self, value) : "";
}

/* The definition with its decorators. */
static const SyntaxNode *decorated(const SyntaxNode *definition) {
    return node_is(node_parent(definition), "decorated_definition") ? node_parent(definition) : definition;
}

static void add_header_line(Reader *self, PythonFunction *function, const SyntaxNode *node, Scope scope) {
    g_array_append_val(function->header_lines, node->line);
    add_reads(self, node, scope, node->line);
}

static void add_header(Reader *self, PythonFunction *function, const SyntaxNode *node, Scope scope) {
    static const char *const plain[] = {"property",    "setter",   "deleter",        "staticmethod",
                                        "classmethod", "overload", "abstractmethod", "override",
                                        "final",       NULL};
    NODE_EACH_CHILD (decorator, decorated(node)) {
        const char *name = node_is(decorator, "decorator") ? decorator_name(self, decorator) : NULL;
        if (name && !g_strv_contains(plain, name)) {
            add_header_line(self, function, decorator, scope);
            function->is_memoised |= strstr(name, "cache") || strstr(name, "memo") || strstr(name, "lazy");
        }
    }
    const SyntaxNode *parameters = node_field(node, "parameters");
    for (const SyntaxNode *each = node_child(parameters, 0); each; each = node_next(each)) {
        const SyntaxNode *value =
            g_str_has_suffix(each->kind, "default_parameter") ? node_field(each, "value") : NULL;
        if (value && !node_has(value, TAG_NULL)) {
            add_header_line(self, function, value, scope);
        }
    }
}

/* Finds `X = ` after `global`, `X[k] = ` where X is no local, `cls.X = ` or `cls.X[k] = `. */
static void find_store(Reader *self, PythonFunction *function, const SyntaxNode *body) {
    bool has_global = node_child_of_kind(body, "global_statement");
    NODE_EACH (node, body) {
        if (!node_has(node, TAG_WRITE) || node_has(node, TAG_READ)) {
            continue;
        }
        const SyntaxNode *store = node_has(node, TAG_INDEX) ? node_child(node, 0) : node;
        bool is_of_class = node_has(store, TAG_ACCESS) && node_spells(node_child(store, 0), "cls");
        if (!is_of_class && !(node_has(store, TAG_VARIABLE) && (has_global || store != node))) {
            continue;
        }
        const char *name = intern(self, is_of_class ? node_field(store, "attribute") : store);
        if (is_of_class || g_hash_table_contains(self->assigned, name)) {
            function->store = name;
            function->store_line = node->line;
        }
    }
}

static void add_function(Reader *self, const SyntaxNode *node, const SyntaxNode *body, Scope scope) {
    const SyntaxNode *name = node_field(node, "name");
    PythonFunction function = {name ? intern(self, name) : "",
                               scope.classes ? scope.classes[0] : NULL,
                               decorated(node)->line,
                               node->last_line,
                               body->line,
                               g_array_new(false, false, sizeof(uint32_t))};
    add_header(self, &function, node, scope);
    find_store(self, &function, body);
    g_array_append_val(self->names->functions, function);
}

/* A decorator such as @dataclass, or a base such as Django's Model, writes the code that uses a class's
 * fields. So no line of the project names them. */
static void add_declarations(Reader *self, const SyntaxNode *node, const char *name, Scope scope) {
    if (!node_field(node, "superclasses") && decorated(node) == node) {
        return;
    }
    NODE_EACH_CHILD (decorator, decorated(node)) {
        if (node_is(decorator, "decorator")) {
            g_array_append_val(self->names->constants, ((PythonConstant){name, NULL, decorator->line}));
            add_reads(self, decorator, scope, decorator->line);
        }
    }
    NODE_EACH_CHILD (statement, node_field(node, "body")) {
        const SyntaxNode *field = node_has(statement, TAG_ASSIGNMENT) ? statement : node_child(statement, 0);
        const SyntaxNode *value = node_has(field, TAG_ASSIGNMENT) ? node_field(field, "right") : NULL;
        if (value && (node_field(field, "type") || node_has(value, TAG_CALL))) {
            g_array_append_val(self->names->constants, ((PythonConstant){name, NULL, field->line}));
        }
    }
}

/* Notes what `node` says, and returns the next node to look at. */
static const SyntaxNode *visit(Reader *self, const SyntaxNode *node, GArray *scopes) {
    Scope scope = g_array_index(scopes, Scope, scopes->len - 1);
    const SyntaxNode *body = node_has(node, TAG_CLASS | TAG_FUNCTION) ? node_field(node, "body") : NULL;
    if (node_has(node, TAG_IMPORT)) {
        add_imports(self, node);
    } else if (body && node_has(node, TAG_CLASS)) {
        const char *const *classes = add_class(self, node);
        if (!scope.in_function && classes[0]) {
            add_declarations(self, node, classes[0], scope);
        }
        g_array_append_val(scopes, ((Scope){node, classes, scope.in_function}));
        return body;
    } else if (body && !scope.in_function && node_is(node, "function_definition")) {
        add_function(self, node, body, scope);
        g_array_append_val(scopes, ((Scope){node, scope.classes, true}));
        return body;
    } else if (!scope.in_function && node_has(node, TAG_ASSIGNMENT) && node_field(node, "right")) {
        add_constants(self, node, scope);
    } else if (scope.in_function || !node_is(node, "decorator")) { /* its definition has read it */
        add_read(self, node, scope, node->line);
        return node + 1;
    }
    return node + node->size;
}

static void clear_function(void *function) {
    g_array_unref(((PythonFunction *)function)->header_lines);
}

static int compare_reads(const void *left, const void *right) {
    return (int)((const PythonRead *)left)->line - (int)((const PythonRead *)right)->line;
}

PythonNames *python_names_scan(const char *text, GStringChunk *strings) {
    PythonNames *names = g_new(PythonNames, 1);
    *names = (PythonNames){g_array_new(false, false, sizeof(PythonConstant)),
                           g_array_new(false, false, sizeof(PythonFunction)),
                           g_array_new(false, false, sizeof(PythonRead)), g_hash_table_new(NULL, NULL),
                           g_ptr_array_new_with_free_func(g_free)};
    g_array_set_clear_func(names->functions, clear_function);
    g_autoptr(SyntaxTree) tree = syntax_parse(".py", text, strlen(text));
    if (!tree) {
        return names;
    }
    g_autoptr(GString) word = g_string_new(NULL);
    g_autoptr(GArray) scopes = g_array_new(false, false, sizeof(Scope));
    g_array_append_val(scopes, ((Scope){tree->root}));
    g_autoptr(GHashTable) assigned = g_hash_table_new(NULL, NULL);
    Reader reader = {names, strings, word, assigned};
    for (const SyntaxNode *node = tree->root; node_contains(tree->root, node);
         node = visit(&reader, node, scopes)) {
        while (!node_contains(g_array_index(scopes, Scope, scopes->len - 1).node, node)) {
            g_array_set_size(scopes, scopes->len - 1);
        }
    }
    g_array_sort(names->reads, compare_reads);
    return names;
}

void python_names_free(PythonNames *self) {
    g_array_unref(self->constants);
    g_array_unref(self->functions);
    g_array_unref(self->reads);
    g_hash_table_unref(self->imported);
    g_ptr_array_unref(self->classes);
    g_free(self);
}
