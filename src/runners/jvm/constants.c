/* A name is looked up as Java would, but by spelling alone. `Limits.MOST` is sought in the reader's file and
 * in Limits.java. A bare `MOST` is sought in the reader's file, then in what that imports statically or
 * inherits.
 */
#include "runners/jvm/constants.h"

#include <string.h>

#include "source/syntax/outline.h"

/* How far a name is followed through superclasses. It also ends a cycle. */
enum { MOST_ANCESTORS = 4 };

typedef struct {
    const char *path;
    GHashTable *constants; /* name to the node of its declarator */
    GPtrArray *providers;  /* the names of classes whose constants it can use unqualified */
} Unit;

typedef struct {
    GArray *constants; /* the ids of those that it reads; NULL until a test runs it */
    unsigned last_test;
} ReadingLine;

struct JvmConstants {
    Catalog *catalog;
    JvmSources *sources;
    GHashTable *units; /* path to Unit */
    GArray *lines;     /* ReadingLine, by id */
    unsigned tests;
};

static void free_unit(void *data) {
    Unit *unit = data;
    g_hash_table_unref(unit->constants);
    g_ptr_array_unref(unit->providers);
    g_free(unit);
}

static void clear_line(void *line) {
    g_clear_pointer(&((ReadingLine *)line)->constants, g_array_unref);
}

JvmConstants *jvm_constants_new(const RunJob *job, JvmSources *sources) {
    JvmConstants *self = g_new(JvmConstants, 1);
    *self =
        (JvmConstants){job->catalog, sources, g_hash_table_new_full(g_str_hash, g_str_equal, NULL, free_unit),
                       g_array_new(false, true, sizeof(ReadingLine))};
    g_array_set_clear_func(self->lines, clear_line);
    return self;
}

void jvm_constants_free(JvmConstants *self) {
    g_hash_table_unref(self->units);
    g_array_unref(self->lines);
    g_free(self);
}

/* Only a final field of a primitive type or String is copied, and only if nothing is called to make it. */
static void add_constants(Unit *unit, const SyntaxNode *field) {
    const SyntaxNode *type = node_field(field, "type");
    bool is_final = node_is(field, "constant_declaration") ||
                    node_child_of_kind(node_child_of_kind(field, "modifiers"), "final");
    if (!is_final || !(node_spells(type, "String") || node_is(type, "integral_type") ||
                       node_is(type, "floating_point_type") || node_is(type, "boolean_type"))) {
        return;
    }
    NODE_EACH_CHILD (declarator, field) {
        const SyntaxNode *value = node_field(declarator, "value");
        if (value && !node_find(value, TAG_CALL) && !node_is(value, "array_initializer")) {
            g_hash_table_insert(unit->constants, node_text(node_field(declarator, "name")),
                                (void *)declarator);
        }
    }
}

static void add_providers(Unit *unit, const SyntaxNode *clause) {
    NODE_EACH (name, clause) {
        if ((node_is(name, "type_identifier") || node_is(name, "identifier")) &&
            g_ascii_isupper(*name->text)) {
            g_ptr_array_add(unit->providers, node_text(name));
        }
    }
}

static const Unit *unit_of(JvmConstants *self, const char *path) {
    Unit *unit = g_hash_table_lookup(self->units, path);
    const SyntaxTree *tree = unit ? NULL : jvm_sources_tree(self->sources, path);
    if (!tree) {
        return unit;
    }
    unit = g_new(Unit, 1);
    *unit = (Unit){path, g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
                   g_ptr_array_new_with_free_func(g_free)};
    g_hash_table_insert(self->units, (char *)path, unit);
    for (const SyntaxNode *node = tree->root; node < tree->root + tree->root->size;) {
        if (node_is(node, "field_declaration") || node_is(node, "constant_declaration")) {
            add_constants(unit, node);
        } else if (node_is(node, "superclass") || node_is(node, "super_interfaces") ||
                   (node_has(node, TAG_IMPORT) && node_child_of_kind(node, "static"))) {
            add_providers(unit, node);
        }
        node += node_has(node, TAG_FUNCTION) ? node->size : 1;
    }
    return unit;
}

static const Unit *unit_named(JvmConstants *self, const char *class_name, const Unit *reader) {
    g_autofree char *name = g_strconcat(class_name, ".java", NULL);
    const char *path = jvm_sources_nearest(self->sources, name, reader->path);
    return path ? unit_of(self, path) : NULL;
}

/* Returns the unit that defines the constant, as seen from `unit`; or NULL. */
static const Unit *find_owner(JvmConstants *self, const Unit *unit, const char *name, unsigned depth) {
    if (!unit || g_hash_table_contains(unit->constants, name)) {
        return unit;
    }
    const Unit *owner = NULL;
    for (unsigned i = 0; !owner && depth > 0 && i < unit->providers->len; i++) {
        owner = find_owner(self, unit_named(self, unit->providers->pdata[i], unit), name, depth - 1);
    }
    return owner;
}

static bool is_local(const SyntaxNode *name) {
    const SyntaxNode *function = node_enclosing(name, TAG_FUNCTION);
    for (const SyntaxNode *node = function; node && node < name; node++) {
        if (node_has(node, TAG_PARAMETER | TAG_WRITE) && node_same_text(node, name)) {
            return true;
        }
    }
    return false;
}

/* `node` is a bare name, or the last one of `A.B.NAME`, whose class may be nested in that of any before it.
 */
static const Unit *find_owner_of_read(JvmConstants *self, const Unit *reader, const SyntaxNode *node,
                                      const char *name) {
    if (!node_has(node, TAG_MEMBER)) {
        const Unit *owner = find_owner(self, reader, name, MOST_ANCESTORS);
        return owner && !is_local(node) ? owner : NULL;
    }
    for (const SyntaxNode *part = node_parent(node); part < node; part++) {
        g_autofree char *class_name = node_is(part, "identifier") ? node_text(part) : NULL;
        const Unit *named = class_name ? unit_named(self, class_name, reader) : NULL;
        if (named) {
            return find_owner(self, named, name, MOST_ANCESTORS);
        }
    }
    return find_owner(self, reader, name, 0);
}

static GArray *constants_read_by(JvmConstants *self, uint32_t id) {
    GArray *ids = g_array_new(false, false, sizeof(uint32_t));
    StoredLine line = g_array_index(self->catalog->lines, StoredLine, id);
    const Unit *reader = unit_of(self, ((const CatalogFile *)self->catalog->files->pdata[line.file])->path);
    const SyntaxTree *tree = reader ? jvm_sources_tree(self->sources, reader->path) : NULL;
    NodeRange range = tree ? syntax_line(tree, line.line) : (NodeRange){0};
    /* The later lines of a statement or a field may hold no code of their own, and so belong to its first. */
    for (const SyntaxNode *node = range.first; node < range.end; node++) {
        if (node_has(node, TAG_STATEMENT | TAG_DECLARATION) && !node_find(node, TAG_BLOCK)) {
            range.end = MAX(range.end, node + node->size);
        }
        bool is_read =
            node_has(node, TAG_MEMBER) || (node_has(node, TAG_VARIABLE) && node_has(node, TAG_READ));
        g_autofree char *name = is_read ? node_text(node) : NULL;
        const Unit *owner = name ? find_owner_of_read(self, reader, node, name) : NULL;
        if (owner) {
            const SyntaxNode *declarator = g_hash_table_lookup(owner->constants, name);
            const SyntaxNode *holder = node_enclosing(declarator, TAG_CLASS);
            g_autofree char *class_name = holder ? definition_qualified_name(holder) : NULL;
            uint32_t constant = catalog_line(self->catalog, owner->path, declarator->line, class_name);
            g_array_append_val(ids, constant);
        }
    }
    return ids;
}

/* The test's lines are their own work list. */
void jvm_constants_credit(JvmConstants *self, TestRecord *record) {
    self->tests++;
    for (unsigned i = 0; i < record->lines->len; i++) {
        uint32_t id = g_array_index(record->lines, Hit, i).id;
        g_array_set_size(self->lines, self->catalog->lines->len);
        ReadingLine *line = &g_array_index(self->lines, ReadingLine, id);
        if (line->last_test != self->tests) {
            line->last_test = self->tests;
            line->constants = line->constants ? line->constants : constants_read_by(self, id);
            for (unsigned k = 0; k < line->constants->len; k++) {
                test_record_add_line(record, g_array_index(line->constants, uint32_t, k), 1);
            }
        }
    }
}
