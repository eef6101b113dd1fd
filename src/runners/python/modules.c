/* A name is looked for in its own module, then in those that are imported by name, and only then in whole
 * packages. So a name that thousands of modules define costs no more than any other. */
#include "runners/python/modules.h"

#include <string.h>

struct PythonModules {
    const char *root;
    GStringChunk *strings;
    GHashTable *by_file;
    GHashTable *by_stem;     /* to a GPtrArray of modules; a package's __init__.py has the package's name */
    GHashTable *definitions; /* name to a GArray of PythonDefinition, as in each module */
};

static GHashTable *definitions_new(void) {
    return g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref);
}

static void free_module(void *data) {
    PythonModule *module = data;
    python_names_free(module->names);
    g_hash_table_unref(module->definitions);
    g_free(module);
}

PythonModules *python_modules_new(const char *root) {
    PythonModules *self = g_new(PythonModules, 1);
    *self = (PythonModules){
        root, g_string_chunk_new(1 << 16), g_hash_table_new_full(NULL, NULL, NULL, free_module),
        g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_ptr_array_unref), definitions_new()};
    return self;
}

void python_modules_free(PythonModules *self) {
    g_hash_table_unref(self->definitions);
    g_hash_table_unref(self->by_stem);
    g_hash_table_unref(self->by_file);
    g_string_chunk_free(self->strings);
    g_free(self);
}

const char *python_modules_intern(PythonModules *self, const char *name) {
    return g_string_chunk_insert_const(self->strings, name);
}

static void add_to(GHashTable *definitions, const char *name, PythonDefinition definition) {
    GArray *namesakes = g_hash_table_lookup(definitions, name);
    if (!namesakes) {
        namesakes = g_array_new(false, false, sizeof(PythonDefinition));
        g_hash_table_insert(definitions, (char *)name, namesakes);
    }
    g_array_append_val(namesakes, definition);
}

static void define(PythonModules *self, const char *name, PythonDefinition definition) {
    add_to(definition.module->definitions, name, definition);
    if (definition.module->file->role == ROLE_SOURCE) {
        add_to(self->definitions, name, definition);
    }
}

static void index_module(PythonModules *self, PythonModule *module) {
    const char *name = g_str_equal(module->stem, "__init__") ? module->package : module->stem;
    if (!g_hash_table_contains(self->by_stem, name)) {
        g_hash_table_insert(self->by_stem, (char *)name, g_ptr_array_new());
    }
    g_ptr_array_add(g_hash_table_lookup(self->by_stem, name), module);
    for (unsigned i = 0; i < module->names->constants->len; i++) {
        const PythonConstant *constant = &g_array_index(module->names->constants, PythonConstant, i);
        define(self, constant->name, (PythonDefinition){module, constant});
    }
    for (unsigned i = 0; i < module->names->functions->len; i++) {
        const PythonFunction *function = &g_array_index(module->names->functions, PythonFunction, i);
        if (function->is_memoised) {
            define(self, function->name, (PythonDefinition){module, NULL, function});
        }
    }
}

const PythonModule *python_modules_get(PythonModules *self, const CatalogFile *file) {
    PythonModule *module = g_hash_table_lookup(self->by_file, file);
    if (module) {
        return module;
    }
    g_autofree char *path = g_build_filename(self->root, file->path, NULL);
    g_autofree char *text = NULL;
    if (g_str_has_suffix(path, ".py")) {
        g_file_get_contents(path, &text, NULL, NULL);
    }
    char *stem = strrchr(path, '/');
    *stem++ = '\0';
    stem[strcspn(stem, ".")] = '\0';
    g_autofree char *package = g_path_get_basename(path);
    module = g_new(PythonModule, 1);
    *module = (PythonModule){file, python_modules_intern(self, stem), python_modules_intern(self, package),
                             python_names_scan(text ? text : "", self->strings), definitions_new()};
    g_hash_table_insert(self->by_file, (void *)file, module);
    index_module(self, module);
    return module;
}

static bool imports(const PythonModule *module, const char *word) {
    return g_hash_table_contains(module->names->imported, word);
}

static bool sees(const PythonModule *reader, const PythonModule *other) {
    return reader == other || imports(reader, other->stem) || imports(reader, other->package) ||
           (reader->package == other->package && g_str_equal(other->stem, "__init__"));
}

static bool means(PythonModules *self, const PythonModule *reader, const PythonRead *read,
                  PythonDefinition definition) {
    const char *owner = definition.constant ? definition.constant->owner : definition.function->owner;
    const char *qualifier = read->qualifier;
    if (!sees(reader, definition.module)) {
        return false;
    }
    if (owner && definition.function) {
        return qualifier != NULL; /* the object's class is unknown */
    }
    if (owner) {
        bool is_own =
            qualifier ? g_str_equal(qualifier, "self") || g_str_equal(qualifier, "cls") : !read->in_function;
        return qualifier == owner || (is_own && read->classes && g_strv_contains(read->classes, owner));
    }
    if (reader == definition.module) {
        return !qualifier;
    }
    return qualifier ? imports(reader, qualifier)
                     : imports(reader, read->name) || imports(reader, python_modules_intern(self, "*"));
}

static void search(PythonModules *self, GHashTable *definitions, const PythonModule *reader,
                   const PythonRead *read, GArray *found) {
    const GArray *namesakes = g_hash_table_lookup(definitions, read->name);
    for (unsigned i = 0; namesakes && i < namesakes->len; i++) {
        PythonDefinition definition = g_array_index(namesakes, PythonDefinition, i);
        if (means(self, reader, read, definition)) {
            g_array_append_val(found, definition);
        }
    }
}

static void search_stem(PythonModules *self, const char *stem, const PythonModule *reader,
                        const PythonRead *read, GArray *found) {
    const GPtrArray *modules = g_hash_table_lookup(self->by_stem, stem);
    for (unsigned i = 0; modules && i < modules->len; i++) {
        search(self, ((PythonModule *)modules->pdata[i])->definitions, reader, read, found);
    }
}

void python_modules_resolve(PythonModules *self, const PythonModule *reader, const PythonRead *read,
                            GArray *found) {
    unsigned before = found->len;
    search(self, reader->definitions, reader, read, found);
    if (found->len > before || !g_hash_table_contains(self->definitions, read->name)) {
        return;
    }
    search_stem(self, read->qualifier, reader, read, found);
    if (found->len == before) {
        GHashTableIter each;
        void *word;
        for (g_hash_table_iter_init(&each, reader->names->imported);
             g_hash_table_iter_next(&each, &word, NULL);) {
            search_stem(self, word, reader, read, found);
        }
    }
    bool may_be_imported =
        read->qualifier || imports(reader, read->name) || imports(reader, python_modules_intern(self, "*"));
    if (found->len == before && may_be_imported) {
        search(self, self->definitions, reader, read, found);
    }
}

/* The number of items, which are ordered by the line at `offset` within them, that lie before `line`. */
static unsigned count_before(const GArray *items, size_t offset, uint32_t line) {
    size_t size = g_array_get_element_size((GArray *)items);
    unsigned low = 0;
    for (unsigned high = items->len; low < high;) {
        unsigned middle = low + (high - low) / 2;
        if (G_STRUCT_MEMBER(uint32_t, items->data + middle * size, offset) < line) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}

const PythonRead *python_module_reads(const PythonModule *self, uint32_t first, uint32_t last,
                                      const PythonRead **end) {
    const GArray *reads = self->names->reads;
    if (reads->len == 0) {
        return *end = NULL;
    }
    *end = &g_array_index(reads, PythonRead, count_before(reads, offsetof(PythonRead, line), last + 1));
    return &g_array_index(reads, PythonRead, count_before(reads, offsetof(PythonRead, line), first));
}

const PythonFunction *python_module_function_at(const PythonModule *self, uint32_t line) {
    const GArray *functions = self->names->functions;
    unsigned index = count_before(functions, offsetof(PythonFunction, last_line), line);
    const PythonFunction *function =
        index < functions->len ? &g_array_index(functions, PythonFunction, index) : NULL;
    return function && function->first_line <= line ? function : NULL;
}
