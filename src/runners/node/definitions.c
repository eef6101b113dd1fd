/* Names and paths are quarks. A name means the definitions of its own module if there are any, and else those
 * that any module exports: imports are not followed, so a test may be credited with too much but seldom too
 * little. */
#include "runners/node/definitions.h"

#include <string.h>

#include "base/pair.h"

enum { EXPORTED = 0, WHOLE_MODULE = 0 }; /* in place of a module, and of a name */

struct Definition {
    GHashTable *lines; /* ids */
    unsigned visit;    /* the last call of definitions_credit that reached it */
    bool is_list_of_exports;
};

typedef struct {
    GQuark module, name;
} Name;

struct Definitions {
    GPtrArray *all;
    GHashTable *name_ids;
    GPtrArray *by_name;   /* for each id of a name, its Definitions */
    GHashTable *mentions; /* the id of a line to its Names */
    unsigned visit;
};

static void free_definition(void *definition) {
    g_hash_table_unref(((Definition *)definition)->lines);
    g_free(definition);
}

Definitions *definitions_new(void) {
    Definitions *self = g_new(Definitions, 1);
    *self = (Definitions){g_ptr_array_new_with_free_func(free_definition), g_hash_table_new(NULL, NULL),
                          g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref),
                          g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref)};
    return self;
}

void definitions_free(Definitions *self) {
    g_ptr_array_unref(self->all);
    g_hash_table_unref(self->name_ids);
    g_ptr_array_unref(self->by_name);
    g_hash_table_unref(self->mentions);
    g_free(self);
}

static GPtrArray *named(Definitions *self, GQuark module, GQuark name) {
    uint32_t id;
    if (pair_intern(self->name_ids, module, name, self->by_name->len, &id)) {
        g_ptr_array_add(self->by_name, g_ptr_array_new());
    }
    return self->by_name->pdata[id];
}

static GQuark name_of(const SyntaxNode *token) {
    g_autofree char *text =
        token->size == 1 && g_str_has_suffix(token->kind, "identifier") ? node_text(token) : NULL;
    return g_quark_from_string(text);
}

/* The variable or last field that is assigned, or the name of a class or enumeration. */
static bool is_defined(const SyntaxNode *node) {
    const SyntaxNode *parent = node_parent(node);
    return node_has(node, TAG_WRITE) || (node_has(node, TAG_MEMBER) && node_has(parent, TAG_WRITE)) ||
           (g_str_equal(node->field, "name") &&
            (node_has(parent, TAG_CLASS) || node_is(parent, "enum_declaration")));
}

static void define(Definitions *self, Definition *definition, const SyntaxNode *statement, Name file,
                   GHashTable *exported) {
    bool has_name = false;
    for (const SyntaxNode *node = statement; node < statement + statement->size;
         node += node_has(node, TAG_FUNCTION) ? node->size : 1) {
        GQuark name = is_defined(node) && !node_spells(node, "exports") ? name_of(node) : 0;
        if (name) {
            has_name = true;
            g_ptr_array_add(named(self, file.module, name), definition);
        }
        if (name && (statement_exports(statement) || node_has(node, TAG_MEMBER) ||
                     g_hash_table_contains(exported, GUINT_TO_POINTER(name)))) {
            g_ptr_array_add(named(self, EXPORTED, name), definition);
        }
    }
    if (!has_name || node_has(statement, TAG_LOOP | TAG_BRANCH)) {
        g_ptr_array_add(named(self, file.module, WHOLE_MODULE), definition);
    }
    /* What a module exports as a whole is mostly imported under the name of its file. */
    definition->is_list_of_exports = !has_name && statement_exports(statement);
    if (definition->is_list_of_exports) {
        g_ptr_array_add(named(self, EXPORTED, file.name), definition);
    }
}

static GHashTable *exported_names(const SyntaxNode *block) {
    GHashTable *names = g_hash_table_new(NULL, NULL);
    NODE_EACH_CHILD (statement, block) {
        for (const SyntaxNode *node = statement;
             statement_exports(statement) && node < statement + statement->size;
             node += node_has(node, TAG_FUNCTION) ? node->size : 1) {
            g_hash_table_add(names, GUINT_TO_POINTER(name_of(node)));
        }
    }
    return names;
}

void definitions_add_module(Definitions *self, const char *path, const GArray *sites,
                            Definition **definitions) {
    g_autofree char *stem = g_path_get_basename(path);
    Name file = {g_quark_from_string(path), g_quark_from_string(strsep(&(char *){stem}, "."))};
    g_autoptr(GHashTable) exported = NULL;
    for (unsigned i = 0; i < sites->len; i++) {
        const Site *site = &g_array_index(sites, Site, i);
        if (site->is_top_level) {
            exported = exported ? exported : exported_names(node_parent(site->node));
            definitions[i] = g_new0(Definition, 1);
            definitions[i]->lines = g_hash_table_new(NULL, NULL);
            g_ptr_array_add(self->all, definitions[i]);
            define(self, definitions[i], site->node, file, exported);
        }
    }
}

void definitions_add_token(Definitions *self, const char *path, const SyntaxNode *token, uint32_t line_id) {
    GArray *names = g_hash_table_lookup(self->mentions, GUINT_TO_POINTER(line_id));
    Name name = {g_quark_from_string(path), WHOLE_MODULE};
    if (!names) {
        names = g_array_new(false, false, sizeof(Name));
        g_hash_table_insert(self->mentions, GUINT_TO_POINTER(line_id), names);
        g_array_append_val(names, name);
    }
    name.name = name_of(token);
    g_array_append_vals(names, &name, name.name != 0);
}

void definition_add_line(Definition *self, uint32_t line_id) {
    g_hash_table_add(self->lines, GUINT_TO_POINTER(line_id));
}

/* Lines whose mentions are to be followed go to the record; the others to `leaves`. */
static void credit_name(Definitions *self, Name name, TestRecord *record, GArray *leaves) {
    const GPtrArray *found = named(self, name.module, name.name);
    found = found->len || name.name == WHOLE_MODULE ? found : named(self, EXPORTED, name.name);
    for (unsigned i = 0; i < found->len; i++) {
        Definition *definition = found->pdata[i];
        GHashTableIter each;
        g_hash_table_iter_init(&each, definition->lines);
        for (void *id; definition->visit != self->visit && g_hash_table_iter_next(&each, &id, NULL);) {
            g_array_append_vals(definition->is_list_of_exports ? leaves : record->lines,
                                &(Hit){GPOINTER_TO_UINT(id), 1}, 1);
        }
        definition->visit = self->visit;
    }
}

void definitions_credit(Definitions *self, TestRecord *record, const SyntaxNode *body) {
    self->visit++;
    g_autoptr(GArray) leaves = g_array_new(false, false, sizeof(Hit));
    for (const SyntaxNode *node = body; node_contains(body, node); node++) {
        GQuark name = name_of(node);
        if (name) {
            credit_name(self, (Name){EXPORTED, name}, record, leaves);
        }
    }
    for (unsigned i = 0; i < record->lines->len; i++) {
        const GArray *names =
            g_hash_table_lookup(self->mentions, GUINT_TO_POINTER(g_array_index(record->lines, Hit, i).id));
        for (unsigned k = 0; names && k < names->len; k++) {
            credit_name(self, g_array_index(names, Name, k), record, leaves);
        }
    }
    g_array_append_vals(record->lines, leaves->data, leaves->len);
}
