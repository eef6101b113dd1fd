/* Names are matched by spelling: within a module, and with the modules that its imports name. */
#include "runners/python/constants.h"

#include "source/python/names.h"

#include <string.h>

typedef struct {
    const CatalogFile *file;
    const char *stem, *package;
    PythonNames *names;
} Module;

typedef struct {
    const Module *module;
    const PythonConstant *constant;
} Definition;

typedef struct {
    const Module *module; /* NULL unless it is ranked */
    uint32_t number;
    GArray *constants; /* the ids of those that it reads; NULL until a test runs it */
    unsigned last_test;
} SourceLine;

struct PythonConstants {
    const RunJob *job;
    GStringChunk *strings;
    GHashTable *modules;     /* CatalogFile to Module */
    GHashTable *definitions; /* name to an array of Definition */
    GArray *lines;           /* SourceLine, by id */
    unsigned tests;
};

static void free_module(void *module) {
    python_names_free(((Module *)module)->names);
    g_free(module);
}

static void clear_line(void *line) {
    g_clear_pointer(&((SourceLine *)line)->constants, g_array_unref);
}

PythonConstants *python_constants_new(const RunJob *job) {
    PythonConstants *self = g_new(PythonConstants, 1);
    *self = (PythonConstants){job, g_string_chunk_new(1 << 16),
                              g_hash_table_new_full(NULL, NULL, NULL, free_module),
                              g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref),
                              g_array_new(false, true, sizeof(SourceLine))};
    g_array_set_clear_func(self->lines, clear_line);
    return self;
}

void python_constants_free(PythonConstants *self) {
    g_array_unref(self->lines);
    g_hash_table_unref(self->definitions);
    g_hash_table_unref(self->modules);
    g_string_chunk_free(self->strings);
    g_free(self);
}

static const Module *module_of(PythonConstants *self, const CatalogFile *file) {
    Module *module = g_hash_table_lookup(self->modules, file);
    if (module) {
        return module;
    }
    g_autofree char *path = g_build_filename(self->job->options->root, file->path, NULL);
    g_autofree char *text = NULL;
    g_file_get_contents(path, &text, NULL, NULL);
    char *stem = strrchr(path, '/');
    *stem++ = '\0';
    stem[strcspn(stem, ".")] = '\0';
    g_autofree char *package = g_path_get_basename(path);
    module = g_new(Module, 1);
    *module = (Module){file, g_string_chunk_insert_const(self->strings, stem),
                       g_string_chunk_insert_const(self->strings, package),
                       python_names_scan(text ? text : "", self->strings)};
    g_hash_table_insert(self->modules, (void *)file, module);
    for (unsigned i = 0; i < module->names->constants->len; i++) {
        Definition definition = {module, &g_array_index(module->names->constants, PythonConstant, i)};
        GArray *namesakes = g_hash_table_lookup(self->definitions, definition.constant->name);
        if (!namesakes) {
            namesakes = g_array_new(false, false, sizeof(Definition));
            g_hash_table_insert(self->definitions, (char *)definition.constant->name, namesakes);
        }
        g_array_append_val(namesakes, definition);
    }
    return module;
}

/* Takes in the lines that have been declared since the last call. */
static void catch_up(PythonConstants *self) {
    const Catalog *catalog = self->job->catalog;
    unsigned known = self->lines->len;
    g_array_set_size(self->lines, catalog->lines->len);
    for (unsigned i = 0; known < self->lines->len && i < catalog->files->len; i++) {
        const CatalogFile *file = catalog->files->pdata[i];
        for (unsigned k = file->role == ROLE_SOURCE ? file->lines->len : 0; k-- > 0;) {
            CatalogLine line = g_array_index(file->lines, CatalogLine, k);
            if (line.id < known) {
                break;
            }
            g_array_index(self->lines, SourceLine, line.id) =
                (SourceLine){module_of(self, file), line.number};
        }
    }
}

static bool imports(const Module *module, const char *word) {
    return g_hash_table_contains(module->names->imported, word);
}

static bool sees(const Module *reader, const Module *other) {
    return reader == other || imports(reader, other->stem) || imports(reader, other->package) ||
           (reader->package == other->package && g_str_equal(other->stem, "__init__"));
}

static bool means(const PythonConstants *self, const Module *reader, const PythonRead *read,
                  Definition definition) {
    const char *owner = definition.constant->owner, *qualifier = read->qualifier;
    if (!sees(reader, definition.module)) {
        return false;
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
                     : imports(reader, read->name) ||
                           imports(reader, g_string_chunk_insert_const(self->strings, "*"));
}

static unsigned first_read_from(const GArray *reads, uint32_t line) {
    unsigned low = 0;
    for (unsigned high = reads->len; low < high;) {
        unsigned middle = low + (high - low) / 2;
        if (g_array_index(reads, PythonRead, middle).line < line) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}

static GArray *constants_read_by(PythonConstants *self, SourceLine line) {
    GArray *ids = g_array_new(false, false, sizeof(uint32_t));
    const GArray *reads = line.module->names->reads;
    for (unsigned i = first_read_from(reads, line.number), end = first_read_from(reads, line.number + 1);
         i < end; i++) {
        const PythonRead *read = &g_array_index(reads, PythonRead, i);
        const GArray *namesakes = g_hash_table_lookup(self->definitions, read->name);
        for (unsigned k = 0; namesakes && k < namesakes->len; k++) {
            Definition definition = g_array_index(namesakes, Definition, k);
            if (means(self, line.module, read, definition)) {
                uint32_t id = catalog_line(self->job->catalog, definition.module->file->path,
                                           definition.constant->line, definition.constant->owner);
                g_array_append_val(ids, id);
            }
        }
    }
    return ids;
}

/* The test's lines are their own work list. */
void python_constants_credit(PythonConstants *self, TestRecord *record) {
    self->tests++;
    for (unsigned i = 0; i < record->lines->len; i++) {
        uint32_t id = g_array_index(record->lines, Hit, i).id;
        if (i == 0 || id >= self->lines->len) {
            catch_up(self);
        }
        SourceLine *line = &g_array_index(self->lines, SourceLine, id);
        if (line->module && line->last_test != self->tests) {
            line->last_test = self->tests;
            line->constants = line->constants ? line->constants : constants_read_by(self, *line);
            for (unsigned k = 0; k < line->constants->len; k++) {
                test_record_add_line(record, g_array_index(line->constants, uint32_t, k), 1);
            }
        }
    }
}
