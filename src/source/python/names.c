/* Lists, from a module's syntax tree, the names that it assigns at import, imports and reads.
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

static void add_read(Reader *self, const SyntaxNode *name, Scope scope, uint32_t line) {
    bool is_member = node_has(name, TAG_MEMBER);
    const SyntaxNode *whole = is_member ? node_parent(name) : name;
    if (node_is(name, "identifier") && (node_has(whole, TAG_READ) || node_has(name, TAG_CALLEE))) {
        PythonRead read = {intern(self, name), is_member ? qualifier_of(self, name) : NULL, scope.classes,
                           scope.in_function, line};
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

static uint32_t first_running_line(const SyntaxNode *body) {
    const SyntaxNode *first = node_child(body, 0);
    first = node_has(first, TAG_DOCSTRING) && node_next(first) ? node_next(first) : first;
    return first ? first->line : body->line;
}

/* Notes what `node` says, and returns the next node to look at. */
static const SyntaxNode *visit(Reader *self, const SyntaxNode *node, GArray *scopes) {
    Scope scope = g_array_index(scopes, Scope, scopes->len - 1);
    const SyntaxNode *body = node_has(node, TAG_CLASS | TAG_FUNCTION) ? node_field(node, "body") : NULL;
    if (node_has(node, TAG_IMPORT)) {
        add_imports(self, node);
    } else if (body && node_has(node, TAG_CLASS)) {
        g_array_append_val(scopes, ((Scope){node, add_class(self, node), scope.in_function}));
        return body;
    } else if (body && node_is(node, "function_definition")) {
        for (const SyntaxNode *part = node; part < body; part++) {
            add_read(self, part, scope, first_running_line(body));
        }
        g_array_append_val(scopes, ((Scope){node, scope.classes, true}));
        return body;
    } else if (!scope.in_function && node_has(node, TAG_ASSIGNMENT) && node_field(node, "right")) {
        add_constants(self, node, scope);
    } else {
        add_read(self, node, scope, node->line);
        return node + 1;
    }
    return node + node->size;
}

static int compare_reads(const void *left, const void *right) {
    return (int)((const PythonRead *)left)->line - (int)((const PythonRead *)right)->line;
}

PythonNames *python_names_scan(const char *text, GStringChunk *strings) {
    PythonNames *names = g_new(PythonNames, 1);
    *names = (PythonNames){g_array_new(false, false, sizeof(PythonConstant)),
                           g_array_new(false, false, sizeof(PythonRead)), g_hash_table_new(NULL, NULL),
                           g_ptr_array_new_with_free_func(g_free)};
    g_autoptr(SyntaxTree) tree = syntax_parse(".py", text, strlen(text));
    if (!tree) {
        return names;
    }
    g_autoptr(GString) word = g_string_new(NULL);
    g_autoptr(GArray) scopes = g_array_new(false, false, sizeof(Scope));
    g_array_append_val(scopes, ((Scope){tree->root}));
    Reader reader = {names, strings, word};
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
    g_array_unref(self->reads);
    g_hash_table_unref(self->imported);
    g_ptr_array_unref(self->classes);
    g_free(self);
}
