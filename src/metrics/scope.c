/* Class look-up, in the language's order: type parameters, local and inner classes (inherited ones too),
 * single imports, the file's package, then wildcard imports. */
#include "metrics/scope.h"

#include <string.h>

#include "metrics/hierarchy.h"
#include "source/language.h"

struct ClassIndex {
    SourceProject *project;
    GHashTable *by_qualified;
    GHashTable *packages; /* Name to a table of its top-level classes by Name */
    GMutex lock;          /* for what follows, and the project's arena */
    GHashTable *unknown;
};

typedef struct {
    Name name;
    GHashTable *package;
    const SourceClass *class;
    bool is_static;
} Wildcard;

static void index_class(ClassIndex *self, SourceClass *class) {
    if (class->outer) {
        hierarchy_index_inner(class);
    }
    if (class->within) {
        return;
    }
    const SourceClass *earlier = g_hash_table_lookup(self->by_qualified, class->qualified);
    class->namesake = earlier && earlier->file ? earlier : NULL;
    g_hash_table_insert(self->by_qualified, (gpointer) class->qualified, class);
    if (class->outer || class->kind == CLASS_PRIMITIVE) {
        return;
    }
    GHashTable *package = g_hash_table_lookup(self->packages, class->package);
    if (!package) {
        package = g_hash_table_new(NULL, NULL);
        g_hash_table_insert(self->packages, (gpointer) class->package, package);
    }
    g_hash_table_insert(package, (gpointer) class->name, class);
}

ClassIndex *class_index_new(SourceProject *project) {
    ClassIndex *self = g_new0(ClassIndex, 1);
    self->project = project;
    self->by_qualified = g_hash_table_new(g_str_hash, g_str_equal);
    self->packages = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_hash_table_unref);
    self->unknown = g_hash_table_new(NULL, NULL);
    g_mutex_init(&self->lock);
    SOURCE_EACH (class, project->library) {
        hierarchy_index_members(class, &project->arena);
        hierarchy_list_ancestors(class, &project->arena);
        index_class(self, class);
    }
    for (unsigned i = 0; i < project->classes->len; i++) {
        SourceClass *class = project->classes->pdata[i];
        if (source_class_is_java(class)) {
            hierarchy_index_members(class, &project->arena);
            index_class(self, class);
        }
    }
    return self;
}

void class_index_free(ClassIndex *self) {
    g_hash_table_unref(self->by_qualified);
    g_hash_table_unref(self->packages);
    g_hash_table_unref(self->unknown);
    g_mutex_clear(&self->lock);
    g_free(self);
}

const SourceClass *class_index_find(const ClassIndex *self, const char *qualified) {
    return g_hash_table_lookup(self->by_qualified, qualified);
}

/* By convention a package ends where a part begins with a capital. */
static Name guess_package(Names *names, const char *qualified) {
    const char *end = qualified;
    for (const char *dot = qualified; !g_ascii_isupper(*dot) && (dot = strchr(dot, '.')); dot++) {
        end = dot;
    }
    g_autofree char *package = g_strndup(qualified, end - qualified);
    return names_intern(names, package);
}

static const SourceClass *unknown_class(ClassIndex *self, Name qualified) {
    Names *names = self->project->names;
    g_mutex_lock(&self->lock);
    SourceClass *class = g_hash_table_lookup(self->unknown, qualified);
    if (!class) {
        class = arena_new(&self->project->arena, SourceClass, 1);
        *class = (SourceClass){.name = names_intern(names, name_last_part(qualified)),
                               .qualified = qualified,
                               .package = guess_package(names, qualified),
                               .origin = ORIGIN_UNKNOWN,
                               .modifiers = MODIFIER_PUBLIC,
                               .top = class};
        hierarchy_index_members(class, &self->project->arena);
        g_hash_table_insert(self->unknown, (gpointer)qualified, class);
    }
    g_mutex_unlock(&self->lock);
    return class;
}

/* Of namesakes in several modules, a file means the one whose path is most like its own. */
static const SourceClass *nearest(const Scope *self, const SourceClass *class) {
    const SourceClass *best = class;
    size_t longest = 0;
    for (const SourceClass *other = class; other && class->namesake; other = other->namesake) {
        size_t shared = 0;
        while (self->file->path[shared] && self->file->path[shared] == other->file->path[shared]) {
            shared++;
        }
        if (shared >= longest) {
            longest = shared;
            best = other;
        }
    }
    return best;
}

static const SourceClass *qualified_class(const Scope *self, Name qualified) {
    const SourceClass *class = class_index_find(self->index, qualified);
    return class ? nearest(self, class) : unknown_class(self->index, qualified);
}

static void add_import(Scope *self, const SourceImport *import) {
    Names *names = self->names;
    const SourceClass *class = nearest(self, class_index_find(self->index, import->name));
    if (import->is_wildcard) {
        Wildcard wildcard = {import->name, g_hash_table_lookup(self->index->packages, import->name), class,
                             import->is_static};
        g_array_append_val(self->wildcards, wildcard);
    } else if (class || !import->is_static) {
        class = class ? class : unknown_class(self->index, import->name);
        g_hash_table_insert(self->by_name, (gpointer) class->name, (gpointer) class);
    } else if (strchr(import->name, '.')) {
        const char *member = name_last_part(import->name);
        g_autofree char *owner = g_strndup(import->name, member - 1 - import->name);
        g_hash_table_insert(self->static_imports, (gpointer)names_intern(names, member),
                            (gpointer)qualified_class(self, names_intern(names, owner)));
    }
}

void scope_init(Scope *self, ClassIndex *index, SourceFile *file) {
    *self = (Scope){.index = index,
                    .names = index->project->names,
                    .file = file,
                    .by_name = g_hash_table_new(NULL, NULL),
                    .static_imports = g_hash_table_new(NULL, NULL),

                    .wildcards = g_array_new(FALSE, FALSE, sizeof(Wildcard))};
    Wildcard own = {file->package, g_hash_table_lookup(index->packages, file->package)};
    g_array_append_val(self->wildcards, own);
    for (unsigned i = 0; i < file->n_imports; i++) {
        add_import(self, &file->imports[i]);
    }
}

void scope_clear(Scope *self) {
    g_hash_table_unref(self->by_name);
    g_hash_table_unref(self->static_imports);
    g_array_unref(self->wildcards);
}

static const SourceClass *find_enclosed(const Scope *self, Name name) {
    const SourceMethod *method = self->method;
    for (const SourceClass *class = self->class; class; method = class->within, class = class->outer) {
        for (const SourceClass *local = method ? method->local_classes : NULL; local;
             local = local->next_local) {
            if (local->name == name) {
                return local;
            }
        }
        const SourceClass *inner = hierarchy_find_inner(class, name);
        if (inner || class->name == name) {
            return inner ? inner : class;
        }
    }
    return NULL;
}

static const SourceClass *find_imported(const Scope *self, Name name) {
    for (unsigned i = 0; i < self->wildcards->len; i++) {
        const Wildcard *wildcard = &g_array_index(self->wildcards, Wildcard, i);
        const SourceClass *class = wildcard->package ? g_hash_table_lookup(wildcard->package, name)
                                   : wildcard->class ? hierarchy_find_inner(wildcard->class, name)
                                                     : NULL;
        if (class && (i == 0 || !class->file || class->modifiers & MODIFIER_PUBLIC || class->outer)) {
            return nearest(self, class);
        }
    }
    const SourceClass *class = class_index_find(self->index, name);
    return class && class->kind == CLASS_PRIMITIVE ? class : NULL;
}

const SourceClass *scope_find_class(Scope *self, Name name) {
    const SourceClass *class = find_enclosed(self, name);
    if (!class) {
        class = g_hash_table_lookup(self->by_name, name);
    }
    if (!class && (class = find_imported(self, name))) {
        g_hash_table_insert(self->by_name, (gpointer)name, (gpointer) class);
    }
    return class;
}

/* An undeclared name most likely comes from a wildcard import of an undeclared package. */
static Name likely_package(const Scope *self) {
    for (unsigned i = 1; i < self->wildcards->len; i++) {
        const Wildcard *wildcard = &g_array_index(self->wildcards, Wildcard, i);
        if (!wildcard->package && !wildcard->class && !wildcard->is_static) {
            return wildcard->name;
        }
    }
    return self->file->package;
}

const SourceClass *scope_inner_class(Scope *self, const SourceClass *outer, Name name) {
    const SourceClass *inner = hierarchy_find_inner(outer, name);
    return inner ? inner : unknown_class(self->index, names_join(self->names, outer->qualified, name));
}

const SourceClass *scope_class(Scope *self, Name name) {
    Names *names = self->names;
    if (!strchr(name, '.')) {
        const SourceClass *class = scope_find_class(self, name);
        return class ? class : unknown_class(self->index, names_join(names, likely_package(self), name));
    }
    g_auto(GStrv) parts = g_strsplit(name, ".", -1);
    const SourceClass *class = scope_find_class(self, names_intern(names, parts[0]));
    if (!class) {
        return qualified_class(self, name);
    }
    for (char **part = parts + 1; *part; part++) {
        class = scope_inner_class(self, class, names_intern(names, *part));
    }
    return class;
}

static const TypeParameter *find_among(const TypeParameter *parameters, unsigned count, Name name) {
    for (unsigned i = 0; i < count; i++) {
        if (parameters[i].name == name) {
            return &parameters[i];
        }
    }
    return NULL;
}

static bool resolve_type_parameter(const Scope *self, TypeUse *type) {
    const SourceMethod *method = self->method;
    for (const SourceClass *class = self->class; class; method = class->within, class = class->outer) {
        const TypeParameter *found =
            method ? find_among(method->type_parameters, method->n_type_parameters, type->name) : NULL;
        if (!found && (found = find_among(class->type_parameters, class->n_type_parameters, type->name))) {
            type->parameter = class == self->class ? 1 + (found - class->type_parameters) : 0;
        }
        if (found) {
            type->is_variable = true;
            type->class = found->bound.class;
            return true;
        }
    }
    return false;
}

void scope_resolve_type(Scope *self, TypeUse *type) {
    if (type->name && !resolve_type_parameter(self, type)) {
        type->class = scope_class(self, type->name);
    }
    for (unsigned i = 0; i < type->n_arguments; i++) {
        scope_resolve_type(self, &type->arguments[i]);
    }
}

const SourceClass *scope_static_owner(const Scope *self, Name name, bool is_method) {
    const SourceClass *owner = g_hash_table_lookup(self->static_imports, name);
    for (unsigned i = 0; !owner && i < self->wildcards->len; i++) {
        const Wildcard *wildcard = &g_array_index(self->wildcards, Wildcard, i);
        const SourceClass *class = wildcard->is_static ? wildcard->class : NULL;
        if (class && (is_method ? hierarchy_choose_method(class, name, NULL, NULL) != NULL
                                : hierarchy_find_field(class, name) != NULL)) {
            owner = class;
        }
    }
    return owner;
}
