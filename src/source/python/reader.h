/* The parts of the Python reader, for one another. The rest of the program sees only python_language.
 *
 * The reader puts Python into the model that Java has. A function outside any class is the one method of a
 * class of its own, and what is left of a file is a class too, with the module's variables as its static
 * fields. The reader binds local names; metrics/resolve_python.c binds those that need the whole module or
 * project. */
#pragma once

#include "source/model.h"
#include "source/syntax/tree.h"

/* A class that is being read. */
typedef struct {
    SourceClass *class;
    SourceMethod **method_link;
    SourceVariable **field_link;
    GHashTable *fields; /* Name to SourceVariable */
} PythonClass;

/* The names that the body of a module, class or function binds. */
typedef struct PythonScope {
    struct PythonScope *outer;
    PythonClass *class;
    SourceMethod *method;  /* an initialiser, for a module or class */
    GHashTable *variables; /* Name to SourceVariable */
    GHashTable *functions; /* Name to the SourceMethod of a nested function */
    Name self;             /* the first parameter of a method, which stands for the object or its class */
} PythonScope;

typedef struct {
    Names *names;
    NameCache *cache;
    GArray *code;    /* Code: the unfinished bodies, the innermost last */
    GArray *imports; /* SourceImport */
    GArray *lines;   /* unsigned: by line, the lines of code up to it */

    SourceFile *file;
    SourceClass **class_link;
    unsigned n_classes;
    PythonClass *module;
    PythonScope *scope;
    unsigned depth;
} PythonReader;

static inline Name python_name(PythonReader *self, const SyntaxNode *node) {
    return name_cache_find(self->cache, node->text, node->end - node->start)->name;
}

/* Reads a function or class, with or without decorators. */
void python_read_definition(PythonReader *self, const SyntaxNode *node);

/* Reads the block of `if __name__ == "__main__":` as an initialiser of its own. */
void python_read_main(PythonReader *self, const SyntaxNode *block);

void python_read_import(PythonReader *self, const SyntaxNode *node);

/* Returns the type that an annotation names; an unknown one where it is NULL or more than a name. */
TypeUse python_read_type(PythonReader *self, const SyntaxNode *annotation);

/* Returns the field of that name, which is added with `modifiers` if the class has none yet. */
SourceVariable *python_field(PythonReader *self, PythonClass *class, Name name, unsigned modifiers,
                             unsigned line);

/* Returns the variable that an assignment to the name `node` sets in the current scope. */
SourceVariable *python_bind(PythonReader *self, const SyntaxNode *node);

/* Returns the code of a block in the current scope. */
Code *python_read_body(PythonReader *self, const SyntaxNode *block);

/* Each adds exactly one node of code, with its children. `node` may be NULL. */
void python_read_expression(PythonReader *self, const SyntaxNode *node);
void python_read_target(PythonReader *self, const SyntaxNode *node);

/* Adds a node without children, and returns its index. Nodes added until python_finish become its children.
 */
unsigned python_begin(PythonReader *self, CodeKind kind, const SyntaxNode *source);
Code *python_finish(PythonReader *self, unsigned index);

/* Goes a level deeper, or past the limit adds an empty node, flags the file and returns false. Undo with
 * `depth--`. */
bool python_descend(PythonReader *self, const SyntaxNode *node);

/* Loops over the children that are neither signs nor comments. */
#define PYTHON_EACH_PART(name, node)                                                                         \
    for (const SyntaxNode *name = node_child(node, 0); name; name = node_next(name))
