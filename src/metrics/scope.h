/* Which class a name means: the index of a whole project, and the view of it from one place in a file. */
#pragma once

#include "source/project.h"

typedef struct ClassIndex ClassIndex;

/* Indexes the project's classes and its library's. A project's class hides the library's of the same name. */
ClassIndex *class_index_new(SourceProject *project);
void class_index_free(ClassIndex *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ClassIndex, class_index_free)

/* Returns the class with this qualified name, or NULL. */
const SourceClass *class_index_find(const ClassIndex *self, const char *qualified);

typedef struct {
    ClassIndex *index;
    Names *names;
    SourceFile *file;
    const SourceClass *class; /* the place; both may be NULL */
    const SourceMethod *method;

    /* Private. */
    GHashTable *by_name; /* imported, or found before */
    GHashTable *static_imports;
    GArray *wildcards;
} Scope;

void scope_init(Scope *self, ClassIndex *index, SourceFile *file);
void scope_clear(Scope *self);

/* Returns the class that a simple name means here, or NULL if none is declared or imported by that name. */
const SourceClass *scope_find_class(Scope *self, Name name);

/* Returns the class that a simple or dotted name means here. One that is declared nowhere is made, of
 * ORIGIN_UNKNOWN, so every name gives a class. */
const SourceClass *scope_class(Scope *self, Name name);

/* Returns the class `name` inside `outer`, made likewise if need be. */
const SourceClass *scope_inner_class(Scope *self, const SourceClass *outer, Name name);

/* Sets the resolved fields of `type` and of its arguments. */
void scope_resolve_type(Scope *self, TypeUse *type);

/* Returns the class whose static method, or else field, of this name the file imports; or NULL. */
const SourceClass *scope_static_owner(const Scope *self, Name name, bool is_method);
