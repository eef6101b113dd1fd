/* Binds the names in Python code that the reader could not: those of the module, its imports, and attributes.
 *
 * A dotted name that leaves the project, such as `os.path`, becomes a class that is known by that name alone.
 * A value has a type only where an annotation or the call of a class shows it; a variable takes that of its
 * first such value. Initialisers and constructors go first, since they give fields their types. */
#include <string.h>

#include "metrics/hierarchy.h"
#include "metrics/resolve.h"
#include "source/language.h"

/* How many imports a name is followed through. It also ends circles. */
enum { MOST_IMPORTS = 8 };

/* What a name stands for: at most one is set. */
typedef struct {
    const SourceClass
        *class; /* a module, a class, a function outside any class, or something without source */
    const SourceVariable *variable;
} Meaning;

typedef struct {
    SourceProject *project;
    GHashTable *modules;      /* dotted name to the SourceClass of a module */
    GHashTable *tables;       /* such a class to a table of its top-level classes and functions by Name */
    GHashTable *unknown;      /* Name to the SourceClass made for it */
    const SourceClass *class; /* whose code is being resolved */
} Resolver;

static const SourceClass *unknown_class(Resolver *self, const char *owner, const char *name) {
    Name qualified = names_join(self->project->names, owner, name);
    SourceClass *class = g_hash_table_lookup(self->unknown, qualified);
    if (!class) {
        class = arena_new(&self->project->arena, SourceClass, 1);
        *class = (SourceClass){.name = names_intern(self->project->names, name),
                               .qualified = qualified,
                               .package = names_intern(self->project->names, owner),
                               .origin = ORIGIN_UNKNOWN,
                               .top = class};
        hierarchy_index_members(class, &self->project->arena);
        g_hash_table_insert(self->unknown, (gpointer)qualified, class);
    }
    return class;
}

static Meaning find_imported(Resolver *self, const char *dotted, unsigned depth);

static Meaning find_in_module(Resolver *self, const SourceClass *module, Name name, unsigned depth) {
    Meaning found = {g_hash_table_lookup(g_hash_table_lookup(self->tables, module), name)};
    const SourceFile *file = module->file;
    /* An import wins over an assignment, which is mostly the fallback for when it fails. */
    for (unsigned i = 0; !found.class && depth < MOST_IMPORTS && i < file->n_imports; i++) {
        if (file->imports[i].alias == name) {
            return find_imported(self, file->imports[i].name, depth + 1);
        }
    }
    found.variable = found.class ? NULL : hierarchy_find_field(module, name);
    for (unsigned i = 0; !found.class && !found.variable && depth < 2 && i < file->n_imports; i++) {
        const SourceClass *other =
            file->imports[i].is_wildcard ? g_hash_table_lookup(self->modules, file->imports[i].name) : NULL;
        found = other ? find_in_module(self, other, name, depth + 1) : found;
    }
    return found;
}

static Meaning find_member(Resolver *self, const SourceClass *owner, Name name, unsigned depth) {
    if (owner->origin != ORIGIN_SOURCE || owner->kind == CLASS_MODULE) {
        const char *dotted = owner->origin == ORIGIN_SOURCE ? owner->package : owner->qualified;
        Meaning found =
            owner->origin == ORIGIN_SOURCE ? find_in_module(self, owner, name, depth) : (Meaning){0};
        if (!found.class && !found.variable) {
            found.class = g_hash_table_lookup(self->modules, names_join(self->project->names, dotted, name));
        }
        return found.class || found.variable || owner->origin == ORIGIN_SOURCE
                   ? found
                   : (Meaning){unknown_class(self, dotted, name)};
    }
    const SourceVariable *field = hierarchy_find_field(owner, name);
    return (Meaning){field ? NULL : hierarchy_find_inner(owner, name), field};
}

static Meaning find_imported(Resolver *self, const char *dotted, unsigned depth) {
    const SourceClass *module = g_hash_table_lookup(self->modules, dotted);
    const char *last = name_last_part(dotted);
    if (module || last == dotted) {
        return (Meaning){module ? module : unknown_class(self, "", dotted)};
    }
    g_autofree char *prefix = g_strndup(dotted, last - 1 - dotted);
    const SourceClass *owner = find_imported(self, prefix, depth).class;
    return owner ? find_member(self, owner, names_intern(self->project->names, last), depth) : (Meaning){0};
}

static Meaning find_name(Resolver *self, Name name) {
    for (const SourceClass *class = self->class; class; class = class->outer) {
        const SourceClass *local = class->n_inner ? hierarchy_find_inner(class, name) : NULL;
        if (local) {
            return (Meaning){local};
        }
    }
    return find_in_module(self, self->class->file->classes, name, 0);
}

static void resolve_type(Resolver *self, TypeUse *type) {
    g_auto(GStrv) parts = type->name ? g_strsplit(type->name, ".", -1) : NULL;
    for (char **part = parts; part && *part && (part == parts || type->class); part++) {
        Name name = names_intern(self->project->names, *part);
        type->class =
            part == parts ? find_name(self, name).class : find_member(self, type->class, name, 0).class;
    }
    if (parts && !type->class && words_hold("str list dict set", type->name)) {
        type->class = unknown_class(self, "builtins", type->name);
    }
}

static void mean(Code *code, Meaning meaning) {
    code->variable = (SourceVariable *)meaning.variable;
    code->is_class = meaning.class != NULL;
    code->type = meaning.variable ? meaning.variable->type.class : meaning.class;
}

static const SourceMethod *find_method(const SourceClass *class, Name name) {
    EACH_ANCESTOR (ancestor, class) {
        const SourceMethod *method = hierarchy_own_methods(ancestor, name);
        if (method) {
            return method;
        }
    }
    return NULL;
}

/* Makes `call` one of `callee`, which is a function, a class, or something without source. */
static void call_named(Resolver *self, Code *call, const SourceClass *callee) {
    if (callee->origin != ORIGIN_SOURCE) {
        const SourceClass *owner = *callee->package ? find_imported(self, callee->package, 0).class : NULL;
        bool is_class =
            g_ascii_isupper(*callee->name) || words_hold("list dict set defaultdict deque", callee->name);
        call->name = callee->name;
        call->type = is_class ? callee : owner && g_ascii_isupper(*owner->name) ? owner : NULL;
        call[1].type = owner;
        call[1].is_class = true;
    } else if (callee->kind == CLASS_FUNCTION) {
        call->method = callee->methods;
    } else if (callee->kind == CLASS_PLAIN) {
        call->kind = CODE_NEW;
        call->name = NULL;
        call->method = find_method(callee, NULL);
        call->type = call[1].type = callee;
    }
}

static void resolve_call(Resolver *self, Code *call) {
    const SourceClass *receiver = call[1].type, *callee = NULL;
    if (call[1].kind == CODE_EMPTY && !call->method) {
        Meaning found = find_name(self, call->name);
        callee = found.class || found.variable ? found.class : unknown_class(self, "builtins", call->name);
    } else if (receiver && call[1].is_class) {
        callee = find_member(self, receiver, call->name, 0).class;
    }
    if (callee) {
        call_named(self, call, callee);
    } else if (receiver && call[1].kind == CODE_SUPER && g_str_equal(call->name, "__init__")) {
        call->kind = CODE_DELEGATE;
        call->method = find_method(receiver, NULL);
    } else if (receiver) {
        call->method = find_method(receiver, call->name);
    }
    if (call->kind == CODE_CALL && call->method) {
        call->type = call->method->result.class;
    }
}

/* The children of a node are resolved before it. */
static void resolve(Resolver *self, Code *code) {
    CODE_EACH_CHILD (child, code) {
        resolve(self, child);
    }
    const SourceClass *first = code->size > 1 ? code[1].type : NULL;
    switch (code->kind) {
    case CODE_NAME:
        if (!code->is_class) {
            bool is_global =
                !code->variable || (code->variable->owner->kind == CLASS_MODULE && !code->is_assigned);
            mean(code, is_global ? find_name(self, code->name) : (Meaning){.variable = code->variable});
        }
        break;
    case CODE_MEMBER:
        if (first && (code[1].is_class || first->origin == ORIGIN_SOURCE)) {
            mean(code, find_member(self, first, code->name, 0));
        }
        break;
    case CODE_CALL:
        resolve_call(self, code);
        break;
    case CODE_SUPER:
        code->type = self->class->superclass.class;
        break;
    case CODE_ELEMENTS:
        code->type = code->name ? unknown_class(self, "builtins", code->name) : NULL;
        break;
    case CODE_BINARY: /* as in `folder / "name"` */
        code->type = code->detail == OPERATOR_ARITHMETIC && !code[1].is_class ? first : NULL;
        break;
    case CODE_ASSIGN:
        if (code_variable(code + 1) && !first && !code_next(code + 1)->is_class) {
            code[1].variable->type.class = code_next(code + 1)->type;
        }
        break;
    default:
        break;
    }
}

/* A module is also known by the ends of its path, since a package need not have an `__init__.py`. */
static void index_module(Resolver *self, SourceFile *file) {
    GHashTable *table = g_hash_table_new(NULL, NULL);
    g_hash_table_insert(self->tables, file->classes, table);
    g_hash_table_insert(self->modules, (gpointer)file->package, file->classes);
    g_autofree char *dotted = g_strdelimit(g_canonicalize_filename(file->path, NULL), "/", '.');
    *g_strrstr(dotted, g_str_has_suffix(dotted, ".__init__.py") ? ".__init__" : ".") = '\0';
    for (const char *dot = dotted; dot && strlen(dot + (*dot != '\0')) > strlen(file->package);
         dot = strchr(dot + 1, '.')) {
        if (!g_hash_table_contains(self->modules, dot + 1)) {
            g_hash_table_insert(self->modules, (gpointer)names_intern(self->project->names, dot + 1),
                                file->classes);
        }
    }
    SOURCE_EACH (class, file->classes) {
        hierarchy_index_members(class, &self->project->arena);
        if (class->outer) {
            hierarchy_index_inner(class);
        } else {
            g_hash_table_insert(table, (gpointer) class->name, class);
        }
    }
}

static void resolve_signatures(Resolver *self, SourceClass *class) {
    resolve_type(self, &class->superclass);
    for (unsigned i = 0; i < class->n_interfaces; i++) {
        resolve_type(self, &class->interfaces[i]);
    }
    SOURCE_EACH (field, class->fields) {
        resolve_type(self, &field->type);
    }
    SOURCE_EACH (method, class->methods) {
        resolve_type(self, &method->result);
        for (unsigned i = 0; i < method->n_parameters; i++) {
            resolve_type(self, &method->parameters[i].type);
        }
    }
}

static void list_ancestors(Resolver *self, SourceClass *class) {
    hierarchy_list_ancestors(class, &self->project->arena);
}

static void resolve_setup(Resolver *self, SourceClass *class) {
    SOURCE_EACH (method, class->methods) {
        if (method->kind != METHOD_PLAIN) {
            resolve(self, method->body);
        }
    }
}

static void resolve_methods(Resolver *self, SourceClass *class) {
    SOURCE_EACH (method, class->methods) {
        if (method->kind == METHOD_PLAIN) {
            method->overrides =
                class->superclass.class ? find_method(class->superclass.class, method->name) : NULL;
            resolve(self, method->body);
        }
    }
}

void resolve_python(SourceProject *project) {
    static void (*const steps[])(Resolver *, SourceClass *) = {resolve_signatures, list_ancestors,
                                                               resolve_setup, resolve_methods};
    g_autoptr(GHashTable) modules = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) tables =
        g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_hash_table_unref);
    g_autoptr(GHashTable) unknown = g_hash_table_new(NULL, NULL);
    Resolver self = {project, modules, tables, unknown};
    for (unsigned i = 0; i < project->files->len; i++) {
        SourceFile *file = project->files->pdata[i];
        if (file->language == &python_language && file->classes) {
            index_module(&self, file);
        }
    }
    for (size_t step = 0; step < G_N_ELEMENTS(steps); step++) {
        for (unsigned i = 0; i < project->classes->len; i++) {
            self.class = project->classes->pdata[i];
            if (self.class->file->language == &python_language) {
                steps[step](&self, project->classes->pdata[i]);
            }
        }
    }
}
