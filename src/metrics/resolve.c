/* Resolves a project in the order in which its facts depend on each other: supertypes, then the signatures of
 * members, then bodies. In the parallel steps a thread writes only to its own file. */
#include "metrics/resolve.h"

#include "metrics/hierarchy.h"
#include "source/language.h"

static void resolve_types(Scope *scope, TypeUse *types, unsigned count) {
    for (unsigned i = 0; i < count; i++) {
        scope_resolve_type(scope, &types[i]);
    }
}

static void resolve_bounds(Scope *scope, TypeParameter *parameters, unsigned count) {
    for (unsigned i = 0; i < count; i++) {
        scope_resolve_type(scope, &parameters[i].bound);
    }
}

/* A class's header sees the names around the class, and not its members. */
static void resolve_parent(Scope *scope, const SourceClass *class, TypeUse *parent) {
    scope->class = class->outer;
    scope->method = class->within;
    parent->class = parent->name ? scope_class(scope, parent->name) : NULL;
}

static void resolve_parents(Scope *scope, SourceClass *class, const Language *language) {
    resolve_parent(scope, class, &class->superclass);
    for (unsigned i = 0; i < class->n_interfaces; i++) {
        resolve_parent(scope, class, &class->interfaces[i]);
    }
    if (class->kind == CLASS_ANONYMOUS && class->superclass.class &&
        source_class_is_interface(class->superclass.class)) {
        class->interfaces = arena_copy(&scope->file->arena, &class->superclass, sizeof(TypeUse));
        class->n_interfaces = 1;
        class->superclass = (TypeUse){0};
    }
    const char *implied = class->kind == CLASS_ENUM     ? language->enum_class
                          : class->kind == CLASS_RECORD ? language->record_class
                                                        : language->root_class;
    if (!class->superclass.class && !source_class_is_interface(class) &&
        !g_str_equal(class->qualified, implied)) {
        class->superclass.class = class_index_find(scope->index, implied);
    }
}

/* An inner class can extend a class that its outer class inherits, so the top level goes first. */
static void resolve_hierarchy(SourceProject *project, Scope *scopes, unsigned count) {
    for (unsigned i = 0; i < count; i++) {
        SOURCE_EACH (class, scopes[i].file->classes) {
            if (!class->outer) {
                resolve_parents(&scopes[i], class, &java_language);
            }
        }
    }
    for (unsigned i = 0; i < count; i++) {
        SOURCE_EACH (class, scopes[i].file->classes) {
            if (class->outer) {
                resolve_parents(&scopes[i], class, &java_language);
            }
            if (class->n_inner) {
                hierarchy_list_ancestors(class, &project->arena);
            }
        }
    }
    for (unsigned i = 0; i < count; i++) {
        SOURCE_EACH (class, scopes[i].file->classes) {
            hierarchy_list_ancestors(class, &project->arena);
        }
    }
}

static void resolve_signatures(Scope *scope, SourceClass *class) {
    scope->class = class;
    scope->method = NULL;
    resolve_bounds(scope, class->type_parameters, class->n_type_parameters);
    resolve_types(scope, class->superclass.arguments, class->superclass.n_arguments);
    for (unsigned i = 0; i < class->n_interfaces; i++) {
        resolve_types(scope, class->interfaces[i].arguments, class->interfaces[i].n_arguments);
    }
    SOURCE_EACH (field, class->fields) {
        scope_resolve_type(scope, &field->type);
    }
    SOURCE_EACH (method, class->methods) {
        scope->method = method;
        resolve_bounds(scope, method->type_parameters, method->n_type_parameters);
        scope_resolve_type(scope, &method->result);
        resolve_types(scope, method->thrown, method->n_thrown);
        for (unsigned i = 0; i < method->n_parameters; i++) {
            scope_resolve_type(scope, &method->parameters[i].type);
        }
    }
}

static void resolve_java(SourceProject *project) {
    g_autoptr(ClassIndex) index = class_index_new(project);
    project->root = class_index_find(index, java_language.root_class);
    unsigned count = 0;
    g_autofree Scope *scopes = g_new(Scope, project->files->len);
    for (unsigned i = 0; i < project->files->len; i++) {
        SourceFile *file = project->files->pdata[i];
        if (file->language == &java_language) {
            scope_init(&scopes[count++], index, file);
        }
    }
    resolve_hierarchy(project, scopes, count);
#pragma omp parallel if (count > 1)
    {
#pragma omp for schedule(dynamic, 8)
        for (unsigned i = 0; i < count; i++) {
            SOURCE_EACH (class, scopes[i].file->classes) {
                resolve_signatures(&scopes[i], class);
            }
        }
#pragma omp for schedule(dynamic, 8)
        for (unsigned i = 0; i < count; i++) {
            resolve_bodies(&scopes[i], &java_language);
            scope_clear(&scopes[i]);
        }
    }
}

void resolve_project(SourceProject *project) {
    if (project->library) {
        resolve_java(project);
    }
    resolve_python(project);
}
