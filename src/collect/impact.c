/* The files of the run are parsed as they are now, and each name is indexed by the routines that use it. */
#include "collect/impact.h"

#include "source/syntax/outline.h"
#include "source/syntax/routines.h"

typedef struct {
    const char *path;
    bool is_test;
    SyntaxTree *tree; /* NULL where the file is gone or in no language that we read */
    GPtrArray *routines;
} File;

/* A routine; or, where `node` is NULL, the outline of the file. */
typedef struct {
    const File *file;
    const SyntaxNode *node;
    bool runs_on_load; /* of a use in the outline */
} Place;

typedef struct {
    const RunOptions *options;
    GArray *files;
    GHashTable *uses, *definitions; /* name to an array of Place */
    GHashTable *reached;            /* paths */
    GHashTable *spread;             /* names of state whose users are in `reached` */
} Impact;

static void clear_file(void *data) {
    File *file = data;
    g_clear_pointer(&file->tree, syntax_tree_free);
    g_clear_pointer(&file->routines, g_ptr_array_unref);
}

static GHashTable *places_by_name_new(void) {
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_array_unref);
}

static void add_place(GHashTable *by_name, const char *name, Place place) {
    GArray *places = g_hash_table_lookup(by_name, name);
    if (!places) {
        places = g_array_new(false, false, sizeof(Place));
        g_hash_table_insert(by_name, g_strdup(name), places);
    }
    const Place *last = places->len ? &g_array_index(places, Place, places->len - 1) : NULL;
    if (!last || last->file != place.file || last->node != place.node || place.runs_on_load) {
        g_array_append_val(places, place);
    }
}

static void index_names(Impact *self, const File *file) {
    unsigned next = 0;
    const SyntaxNode *routine = NULL;
    NODE_EACH (node, file->tree->root) {
        if (next < file->routines->len && node == file->routines->pdata[next]) {
            routine = file->routines->pdata[next++];
            g_autoptr(GPtrArray) names = routine_names(routine);
            for (unsigned i = 0; i < names->len; i++) {
                add_place(self->definitions, names->pdata[i], (Place){file, routine});
            }
        }
        if (node_is_name(node) && !node_has(node, TAG_NAME)) {
            g_autofree char *name = node_text(node);
            bool is_in_body = routine && node_contains(function_body(routine), node);
            add_place(self->uses, name,
                      is_in_body ? (Place){file, routine} : (Place){file, NULL, name_is_used_on_load(node)});
        }
    }
}

static void read_files(Impact *self) {
    File *files = (File *)self->files->data;
#pragma omp parallel for schedule(dynamic)
    for (unsigned i = 0; i < self->files->len; i++) {
        g_autofree char *path = g_build_filename(self->options->root, files[i].path, NULL);
        files[i].tree = syntax_parse_file(path);
        files[i].routines = files[i].tree ? syntax_routines(files[i].tree) : NULL;
    }
    for (unsigned i = 0; i < self->files->len; i++) {
        if (files[i].tree) {
            index_names(self, &files[i]);
        }
    }
}

static void reach_file(Impact *self, const char *path) {
    g_hash_table_add(self->reached, g_strdup(path));
}

static void reach_users_of_state(Impact *self, const File *file, const SyntaxNode *scope) {
    g_autoptr(GPtrArray) names = kept_state_names(file->tree, scope);
    for (unsigned i = 0; i < names->len; i++) {
        reach_file(self, file->path);
        const GArray *uses = g_hash_table_add(self->spread, g_strdup(names->pdata[i]))
                                 ? g_hash_table_lookup(self->uses, names->pdata[i])
                                 : NULL;
        for (unsigned k = 0; uses && k < uses->len; k++) {
            reach_file(self, g_array_index(uses, Place, k).file->path);
        }
    }
}

/* Tells whether nothing but its own tests can depend on a test file. */
static bool stands_alone(const Impact *self, const File *file, const SyntaxTree *tree) {
    g_autoptr(GArray) tests = file->is_test && tree ? syntax_tests(tree) : NULL;
    g_autofree char *stem = g_path_get_basename(file->path);
    bool is_header = g_regex_match_simple("\\.h\\w*$", stem, G_REGEX_RAW, 0);
    stem[strcspn(stem, ".")] = '\0';
    const GArray *uses = g_hash_table_lookup(self->uses, stem);
    bool is_imported = false;
    for (unsigned i = 0; uses && i < uses->len; i++) {
        is_imported |= g_array_index(uses, Place, i).file != file;
    }
    /* Go's tests share the declarations of their package. */
    return tests && tests->len > 0 && tree->language != SYNTAX_GO && !is_header && !is_imported &&
           !g_str_equal(stem, "conftest");
}

static void enqueue(GArray *queue, GHashTable *met, Place place) {
    if (g_hash_table_add(met, (void *)place.node)) {
        g_array_append_val(queue, place);
    }
}

static bool follow_callers(Impact *self, const GArray *edited, GError **error) {
    g_autoptr(GArray) queue = g_array_copy((GArray *)edited);
    g_autoptr(GHashTable) met = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) followed = g_hash_table_new(NULL, NULL);
    for (unsigned i = 0; i < queue->len; i++) {
        Place place = g_array_index(queue, Place, i);
        if (!node_has(place.node, TAG_FUNCTION)) {
            continue;
        }
        if (!self->options->inputs && !self->options->table) {
            reach_users_of_state(self, place.file, place.node);
        }
        g_autoptr(GPtrArray) names = routine_names(place.node);
        for (unsigned k = 0; k < names->len; k++) {
            GArray *uses = g_hash_table_lookup(self->uses, names->pdata[k]);
            for (unsigned u = 0, count = uses && g_hash_table_add(followed, uses) ? uses->len : 0; u < count;
                 u++) {
                Place use = g_array_index(uses, Place, u);
                if (use.node) {
                    enqueue(queue, met, use);
                } else if (use.runs_on_load && stands_alone(self, use.file, use.file->tree)) {
                    reach_file(self, use.file->path);
                } else if (use.runs_on_load) {
                    return fail(error, "%s may run the changed code, through %s, as it is loaded",
                                use.file->path, (const char *)names->pdata[k]);
                }
            }
        }
    }
    return true;
}

/* An edited routine may now have another one change what later tests read. */
static void follow_callees(Impact *self, const GArray *edited) {
    g_autoptr(GArray) queue = g_array_copy((GArray *)edited);
    g_autoptr(GHashTable) met = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) followed = g_hash_table_new(NULL, NULL);
    for (unsigned i = 0; i < queue->len; i++) {
        Place place = g_array_index(queue, Place, i);
        reach_users_of_state(self, place.file, place.node);
        NODE_EACH (node, place.node) {
            g_autofree char *name = node_has(node, TAG_CALLEE) ? node_text(node) : NULL;
            GArray *callees = name ? g_hash_table_lookup(self->definitions, name) : NULL;
            for (unsigned k = 0, count = callees && g_hash_table_add(followed, callees) ? callees->len : 0;
                 k < count; k++) {
                enqueue(queue, met, g_array_index(callees, Place, k));
            }
        }
    }
}

/* Appends the routines of a changed file that differ, or the whole of it where it is a test file of its own.
 */
static bool find_edits(Impact *self, const File *file, const Snapshot *snapshot, GArray *edited,
                       GError **error) {
    bool existed;
    GBytes *text = snapshot_text(snapshot, file->path, &existed);
    g_autoptr(SyntaxTree) old =
        text ? syntax_parse(file->path, g_bytes_get_data(text, NULL), g_bytes_get_size(text)) : NULL;
    reach_file(self, file->path);
    /* Most probes do not record which tests run a helper of theirs. Go's does. */
    if (file->is_test && old && old->language != SYNTAX_GO && !stands_alone(self, file, old)) {
        return fail(error, "%s has changed, and any test may use it", file->path);
    }
    if (old && file->tree && syntax_same_outline(old, file->tree)) {
        g_autoptr(GPtrArray) routines = syntax_routines(old);
        for (unsigned i = 0; i < MIN(routines->len, file->routines->len); i++) {
            if (!node_same_code(routines->pdata[i], file->routines->pdata[i], 0)) {
                g_array_append_vals(edited, &(Place){file, file->routines->pdata[i]}, 1);
            }
        }
        return true;
    }
    if (stands_alone(self, file, file->tree ? file->tree : old)) {
        g_array_append_vals(edited, &(Place){file, file->tree ? file->tree->root : NULL}, file->tree != NULL);
        return true;
    }
    return fail(error, "%s %s, and any test may depend on it", file->path,
                !existed            ? "is new"
                : old && file->tree ? "has changed outside its functions' bodies"
                                    : "has changed");
}

/* The changed files come first. */
static void list_files(Impact *self, const StoredRun *run, const GPtrArray *changed) {
    g_autoptr(GHashTable) others = g_hash_table_new(g_str_hash, g_str_equal);
    for (unsigned i = 0; i < run->files->len; i++) {
        StoredFile *stored = &g_array_index(run->files, StoredFile, i);
        g_hash_table_insert(others, (char *)stored->path, stored);
    }
    for (unsigned i = 0; i < changed->len; i++) {
        const char *path = changed->pdata[i];
        const StoredFile *stored = g_hash_table_lookup(others, path);
        File file = {path, (stored ? stored->role : scope_role(path, NULL, NULL)) == ROLE_TEST};
        g_array_append_val(self->files, file);
        g_hash_table_remove(others, path);
    }
    for (unsigned i = 0; i < run->files->len; i++) {
        const StoredFile *stored = &g_array_index(run->files, StoredFile, i);
        File file = {stored->path, stored->role == ROLE_TEST};
        g_array_append_vals(self->files, &file, g_hash_table_contains(others, stored->path));
    }
}

GHashTable *impact_find(const RunOptions *options, const StoredRun *run, const Snapshot *snapshot,
                        const GPtrArray *changed, GError **error) {
    g_autoptr(GArray) files = g_array_new(false, false, sizeof(File));
    g_array_set_clear_func(files, clear_file);
    g_autoptr(GHashTable) uses = places_by_name_new();
    g_autoptr(GHashTable) definitions = places_by_name_new();
    g_autoptr(GHashTable) reached = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GHashTable) spread = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    Impact self = {options, files, uses, definitions, reached, spread};
    if (changed->len > 0) {
        list_files(&self, run, changed);
        read_files(&self);
    }
    g_autoptr(GArray) edited = g_array_new(false, false, sizeof(Place));
    for (unsigned i = 0; i < changed->len; i++) {
        if (!find_edits(&self, &g_array_index(files, File, i), snapshot, edited, error)) {
            return NULL;
        }
    }
    /* The inputs of --each and --table have a process each, and so share no state. */
    if (!options->inputs && !options->table) {
        follow_callees(&self, edited);
    }
    return follow_callers(&self, edited, error) ? g_steal_pointer(&reached) : NULL;
}
