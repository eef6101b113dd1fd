/* Gives the catalog the lines and branches of one object file. */
#include "runners/native/gcov/unit.h"

#include "runners/native/gcov/macros.h"
#include "runners/native/gcov/names.h"

#include <string.h>

struct Unit {
    GcovNotes *notes;
    GHashTable *functions; /* by ident */
    GHashTable *paths;
};

typedef struct {
    const Build *build;
    GPtrArray *folders;
    GHashTable *paths; /* the user's file, or NULL, for each name in the notes */
} Sources;

static const char *source_path(Sources *self, const char *file) {
    void *path = NULL;
    if (!g_hash_table_lookup_extended(self->paths, file, NULL, &path)) {
        for (unsigned i = 0; i < self->folders->len && !path; i++) {
            path = origins_find(self->build->origins, self->folders->pdata[i], file);
        }
        g_hash_table_insert(self->paths, (void *)file, path);
    }
    return path;
}

static void declare_macros(Function *self, const Build *build, const char *path, uint32_t index) {
    const GArray *macros =
        build->macros ? macros_on_line(build->macros, path, self->graph->lines[index].line) : NULL;
    for (unsigned i = 0; macros && i < macros->len; i++) {
        const Macro *macro = &g_array_index(macros, Macro, i);
        uint32_t last = origins_line_count(build->origins, macro->path);
        self->macro_uses = self->macro_uses ? self->macro_uses : g_array_new(FALSE, FALSE, sizeof(MacroUse));
        for (uint32_t line = macro->first_line; line <= MIN(macro->last_line, last); line++) {
            MacroUse use = {index, catalog_line(build->catalog, macro->path, line, macro->name)};
            g_array_append_val(self->macro_uses, use);
        }
    }
}

/* Tells whether any line is the project's. */
static bool declare_lines(Function *self, Sources *sources) {
    const GcovFunction *graph = self->graph;
    Catalog *catalog = sources->build->catalog;
    g_autofree char *name = readable_name(graph->name);
    g_autoptr(GHashTable) leaders = g_hash_table_new(NULL, NULL);
    for (uint32_t i = 0; i < graph->line_count; i++) {
        const char *path = source_path(sources, graph->lines[i].file);
        uint32_t line = graph->lines[i].line;
        bool exists = path && line <= origins_line_count(sources->build->origins, path);
        uint32_t id = exists ? catalog_line(catalog, path, line, name) : HIT_IGNORED;
        void *leader;
        if (!g_hash_table_lookup_extended(leaders, GUINT_TO_POINTER(id), NULL, &leader)) {
            leader = GUINT_TO_POINTER(i);
            g_hash_table_insert(leaders, GUINT_TO_POINTER(id), leader);
        }
        self->line_ids[i] = id;
        self->leaders[i] = GPOINTER_TO_UINT(leader);
        if (id != HIT_IGNORED && self->leaders[i] == i) {
            declare_macros(self, sources->build, path, i);
        }
        if (id != HIT_IGNORED && (!self->path || (path == self->path && line < self->line))) {
            self->path = path;
            self->line = line;
        }
    }
    if (self->path && symbol_framework(graph->name) != FRAMEWORK_NONE) {
        catalog_mark_test_code(catalog, self->path);
    }
    return self->path != NULL;
}

/* A block that ends in a call has ways out for exceptions, which are no decision of the code. */
static void declare_branches(Function *self, Catalog *catalog) {
    const GcovFunction *graph = self->graph;
    g_autofree uint32_t *last_line = g_new0(uint32_t, graph->block_count); /* index + 1 */
    g_autofree uint32_t *ordinals = g_new0(uint32_t, graph->line_count);
    for (uint32_t i = 0; i < graph->line_count; i++) {
        last_line[graph->lines[i].block] = self->line_ids[i] == HIT_IGNORED ? 0 : i + 1;
    }
    for (uint32_t first = 0, end = 0; first < graph->arc_count; first = end) {
        uint32_t block = graph->arcs[first].from;
        bool calls = false;
        for (; end < graph->arc_count && graph->arcs[end].from == block; end++) {
            calls |= graph->arcs[end].fake;
            self->branch_ids[end] = HIT_IGNORED;
        }
        for (uint32_t arc = first; arc < end && end - first > 1 && !calls && last_line[block]; arc++) {
            uint32_t line = self->leaders[last_line[block] - 1];
            self->branch_ids[arc] = catalog_branch(catalog, self->line_ids[line], ordinals[line]++);
        }
    }
}

static void free_function(void *data) {
    Function *self = data;
    g_free(self->line_ids);
    g_free(self->leaders);
    g_free(self->branch_ids);
    g_clear_pointer(&self->macro_uses, g_array_unref);
    g_free(self);
}

Unit *unit_new(GcovNotes *notes, GPtrArray *folders, const Build *build) {
    Unit *self = g_new(Unit, 1);
    *self = (Unit){notes, g_hash_table_new_full(NULL, NULL, NULL, free_function),
                   g_hash_table_new_full(NULL, NULL, NULL, g_free)};
    Sources sources = {build, folders, self->paths};
    for (unsigned i = 0; i < notes->functions->len; i++) {
        const GcovFunction *graph = &g_array_index(notes->functions, GcovFunction, i);
        Function *function = g_new(Function, 1);
        *function = (Function){graph,
                               NULL,
                               0,
                               g_new(uint32_t, graph->line_count),
                               g_new(uint32_t, graph->line_count),
                               g_new(uint32_t, graph->arc_count)};
        if (!graph->artificial && declare_lines(function, &sources)) {
            declare_branches(function, build->catalog);
            g_hash_table_insert(self->functions, GUINT_TO_POINTER(graph->ident), function);
        } else {
            free_function(function);
        }
    }
    return self;
}

void unit_free(Unit *self) {
    g_hash_table_unref(self->functions);
    g_hash_table_unref(self->paths);
    gcov_notes_free(self->notes);
    g_free(self);
}

const Function *unit_function(const Unit *self, uint32_t ident) {
    return g_hash_table_lookup(self->functions, GUINT_TO_POINTER(ident));
}
