/* Names are matched by spelling: a bare one within its folder, `pkg.Name` within the folders called pkg, and
 * a function that is called at start-up anywhere. A namesake does little harm there, since only statements
 * that ran count. */
#include "runners/go/reach.h"

#include <string.h>

#include "source/syntax/outline.h"

/* A longer statement or declaration is a table of data, which counts by its first line alone. */
enum { MOST_LINES = 12 };

typedef struct {
    const GoFile *file;
    const SyntaxNode *node;
} Place;

struct GoReach {
    Catalog *catalog;
    GHashTable *values;    /* from "FOLDER NAME" and "PACKAGE.NAME" to the Places that give it a value */
    GHashTable *functions; /* from a name to their Places */
    GHashTable *start_up;  /* a set of statements */
};

/* One search. `lines` is NULL if only the nodes are wanted. */
typedef struct {
    const GoReach *reach;
    GHashTable *met;
    GArray *lines;
} Search;

/* Takes over `key`. */
static void add_place(GHashTable *table, char *key, Place place) {
    GArray *places = g_hash_table_lookup(table, key);
    if (!places) {
        places = g_array_new(false, false, sizeof(Place));
        g_hash_table_insert(table, g_strdup(key), places);
    }
    g_array_append_val(places, place);
    g_free(key);
}

static char *local_key(const GoFile *file, const SyntaxNode *name) {
    const char *slash = strrchr(file->path, '/');
    return g_strdup_printf("%.*s %.*s", slash ? (int)(slash - file->path) : 0, file->path,
                           (int)(name->end - name->start), name->text);
}

static void add_value(const GoReach *self, const GoFile *file, const SyntaxNode *name,
                      const SyntaxNode *node) {
    if (node_spells(name, "_")) {
        return;
    }
    add_place(self->values, local_key(file, name), (Place){file, node});
    if (g_ascii_isupper(*name->text)) {
        g_autofree char *package =
            node_text(node_child(node_child_of_kind(file->tree->root, "package_clause"), 0));
        g_autofree char *own = node_text(name);
        add_place(self->values, g_strjoin(".", package, own, NULL), (Place){file, node});
    }
}

static void add_declaration(const GoReach *self, const GoFile *file, const SyntaxNode *declaration) {
    for (const SyntaxNode *spec = declaration; spec < declaration + declaration->size; spec++) {
        if (node_is(spec, "const_spec") || node_is(spec, "var_spec")) {
            NODE_EACH_CHILD (name, spec) {
                if (node_is(name, "identifier")) {
                    add_value(self, file, name, spec);
                }
            }
            spec += spec->size - 1;
        }
    }
}

/* `init` may give a variable its value, or a part of it, as in `table[i] = 1`. */
static void add_assignments(const GoReach *self, const GoFile *file, const SyntaxNode *function) {
    NODE_EACH (statement, function) {
        const SyntaxNode *name =
            node_is(statement, "assignment_statement") ? node_find(statement, TAG_VARIABLE) : NULL;
        g_autofree char *key = name ? local_key(file, name) : NULL;
        if (key && g_hash_table_contains(self->values, key) &&
            node_enclosing(statement, TAG_FUNCTION) == function) {
            add_value(self, file, name, statement);
        }
    }
}

GoReach *go_reach_new(Catalog *catalog, const GArray *files) {
    GoReach *self = g_new(GoReach, 1);
    *self = (GoReach){catalog,
                      g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_array_unref),
                      g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_array_unref),
                      g_hash_table_new(NULL, NULL)};
    for (unsigned i = 0; i < files->len; i++) {
        const GoFile *file = &g_array_index(files, GoFile, i);
        for (const SyntaxNode *node = file->tree ? node_child(file->tree->root, 0) : NULL; node;
             node = node_next(node)) {
            if (node_has(node, TAG_DECLARATION)) {
                add_declaration(self, file, node);
            } else if (node_has(node, TAG_FUNCTION)) {
                add_place(self->functions, node_text(definition_name(node)), (Place){file, node});
            }
        }
    }
    const GArray *initialisers = g_hash_table_lookup(self->functions, "init");
    for (unsigned i = 0; initialisers && i < initialisers->len; i++) {
        Place place = g_array_index(initialisers, Place, i);
        if (node_is(place.node, "function_declaration")) {
            add_assignments(self, place.file, place.node);
        }
    }
    return self;
}

void go_reach_free(GoReach *self) {
    g_hash_table_unref(self->values);
    g_hash_table_unref(self->functions);
    g_hash_table_unref(self->start_up);
    g_free(self);
}

/* "Function" or "Type.Method". A function literal goes by the declaration that holds it. */
static char *function_around(const SyntaxNode *node) {
    while (node_parent(node_parent(node))) {
        node = node_parent(node);
    }
    const SyntaxNode *name = node_field(node, "name"), *receiver = node_field(node, "receiver");
    for (const SyntaxNode *type = receiver; receiver && type < receiver + receiver->size; type++) {
        if (node_is(type, "type_identifier")) {
            return g_strdup_printf("%.*s.%.*s", (int)(type->end - type->start), type->text,
                                   (int)(name->end - name->start), name->text);
        }
    }
    return node_text(name);
}

uint32_t go_reach_declare(const GoReach *self, const GoFile *file, const SyntaxNode *node) {
    g_autofree char *function = function_around(node);
    return catalog_line(self->catalog, file->path, node->line, function);
}

bool go_reach_note_start_up(GoReach *self, const SyntaxNode *statement) {
    return g_hash_table_add(self->start_up, (void *)statement);
}

static void add_line(const Search *self, const GoFile *file, const SyntaxNode *node) {
    uint32_t id = self->lines ? go_reach_declare(self->reach, file, node) : HIT_IGNORED;
    if (id != HIT_IGNORED) {
        g_array_append_val(self->lines, id);
    }
}

static void visit(const Search *self, Place place, bool is_start_up);

/* Visits those of the statements in a function that ran at start-up. */
static void visit_function(const Search *self, Place function) {
    if (g_hash_table_add(self->met, (void *)function.node)) {
        NODE_EACH (node, function.node) {
            if (g_hash_table_contains(self->reach->start_up, node)) {
                visit(self, (Place){function.file, node}, true);
            }
        }
    }
}

static void follow_name(const Search *self, const GoFile *file, const SyntaxNode *node, bool is_start_up) {
    bool is_read = node_has(node, TAG_READ) && node_has(node, TAG_VARIABLE | TAG_ACCESS);
    g_autofree char *key = !is_read                     ? NULL
                           : node_has(node, TAG_ACCESS) ? node_text(node)
                                                        : local_key(file, node);
    const GArray *places = key ? g_hash_table_lookup(self->reach->values, key) : NULL;
    for (unsigned i = 0; places && i < places->len; i++) {
        Place place = g_array_index(places, Place, i);
        if (node_has(place.node, TAG_STATEMENT) || node_field(place.node, "value")) {
            visit(self, place, true);
        }
    }
    g_autofree char *callee = is_start_up && node_has(node, TAG_CALLEE) ? node_text(node) : NULL;
    places = callee ? g_hash_table_lookup(self->reach->functions, callee) : NULL;
    for (unsigned i = 0; places && i < places->len; i++) {
        visit_function(self, g_array_index(places, Place, i));
    }
}

/* The blocks within a statement have marks of their own. */
static void visit(const Search *self, Place place, bool is_start_up) {
    const SyntaxNode *whole = place.node;
    if (!g_hash_table_add(self->met, (void *)whole)) {
        return;
    }
    add_line(self, place.file, whole);
    bool is_short = !place.file->is_test &&
                    (node_has(whole, TAG_BRANCH | TAG_LOOP) || whole->last_line - whole->line < MOST_LINES);
    uint32_t last_line = whole->line;
    for (const SyntaxNode *node = whole + 1; node < whole + whole->size; node++) {
        if (node_is(node, "block") || node_has(node, TAG_BLOCK | TAG_STATEMENT) ||
            g_str_has_suffix(node->kind, "_case")) {
            if (is_start_up && node_has(node, TAG_BODY)) {
                visit_function(self, (Place){place.file, node});
            }
            node += node->size - 1;
            continue;
        }
        if (is_short && node->line > last_line &&
            node_has(node, TAG_VARIABLE | TAG_STRING | TAG_NUMBER | TAG_BOOLEAN | TAG_MEMBER)) {
            add_line(self, place.file, node);
            last_line = node->line;
        }
        follow_name(self, place.file, node, is_start_up);
    }
}

GArray *go_reach_of(const GoReach *self, const GoFile *file, const SyntaxNode *statement) {
    g_autoptr(GHashTable) met = g_hash_table_new(NULL, NULL);
    Search search = {self, met, g_array_new(false, false, sizeof(uint32_t))};
    visit(&search, (Place){file, statement}, false);
    return search.lines;
}

GHashTable *go_reach_explained(const GoReach *self) {
    Search search = {self, g_hash_table_new(NULL, NULL)};
    g_autoptr(GList) names = g_hash_table_get_values(self->values);
    for (const GList *name = names; name; name = name->next) {
        const GArray *places = name->data;
        for (unsigned i = 0; i < places->len; i++) {
            visit(&search, g_array_index(places, Place, i), true);
        }
    }
    return search.met;
}
