/* Uses are matched with definitions by name. A file's own definition wins; otherwise each of a few counts,
 * since only the preprocessor knows which was in force.
 *
 * Parsing would take longer than many a suite, so the result is kept as text: a digest of the sources' times,
 * then for each use the line "LINE:PATH", "NAME", "FIRST", "LAST" and "PATH" of the definition, with tabs
 * between. */
#include "runners/native/gcov/macros.h"

#include "base/files.h"
#include "base/walk.h"
#include "runners/mirror.h"
#include "runners/native/cases/pattern.h"
#include "source/roles.h"
#include "source/syntax/tree.h"

#include <string.h>
#include <unistd.h>

enum { MOST_BYTES = 8 << 20, LARGEST_FILE = 1 << 20, MOST_DEFINITIONS = 3, MOST_PER_LINE = 24 };

struct Macros {
    char *text;
    GHashTable *by_place; /* "LINE:PATH" */
};

typedef struct {
    Macro macro;
    char *body;
} Definition;

typedef struct {
    const char *root;
    GPtrArray *paths;
    GChecksum *digest;
    size_t bytes;
} Sources;

static WalkStep find_source(const char *path, const struct stat *file, void *data) {
    Sources *self = data;
    if (S_ISDIR(file->st_mode)) {
        return is_outside_sources(path) || role_of_folder(strrchr(path, '/') + 1) == ROLE_THIRD_PARTY
                   ? WALK_PAST
                   : WALK_ON;
    }
    if (S_ISREG(file->st_mode) && file->st_size <= LARGEST_FILE && self->bytes < MOST_BYTES &&
        pattern_matches("^[^\\t\\n]*\\.([ch](pp|xx)?|cc|hh)$", path)) {
        g_autofree char *stamp =
            g_strdup_printf("%s %jd.%ld", path, (intmax_t)file->st_ctim.tv_sec, file->st_ctim.tv_nsec);
        g_checksum_update(self->digest, (const guchar *)stamp, -1);
        g_ptr_array_add(self->paths, g_strdup(path));
        self->bytes += (size_t)file->st_size;
    }
    return WALK_ON;
}

static void clear_definition(void *data) {
    g_free((char *)((Definition *)data)->macro.name);
    g_free(((Definition *)data)->body);
}

static void add_definitions(const SyntaxTree *tree, const char *path, GHashTable *definitions) {
    NODE_EACH (node, tree->root) {
        const SyntaxNode *body = node_is(node, "preproc_def") || node_is(node, "preproc_function_def")
                                     ? node_field(node, "value")
                                     : NULL;
        Definition found = {{path, body ? node_text(node_field(node, "name")) : NULL, node->line}};
        if (!found.macro.name) {
            continue;
        }
        found.macro.last_line = body->last_line;
        found.body = node_text(body);
        GArray *list = g_hash_table_lookup(definitions, found.macro.name);
        if (!list) {
            g_hash_table_insert(definitions, (char *)found.macro.name,
                                list = g_array_new(FALSE, FALSE, sizeof found));
            g_array_set_clear_func(list, clear_definition);
        }
        g_array_append_val(list, found);
    }
}

/* Adds to `used` what the name stands for in the file at `path`, and what that uses in turn. */
static void expand(GHashTable *definitions, const char *name, const char *path, GPtrArray *used) {
    const GArray *list = g_hash_table_lookup(definitions, name);
    bool has_own = false;
    for (unsigned i = 0; list && i < list->len; i++) {
        has_own |= g_array_index(list, Definition, i).macro.path == path;
    }
    for (unsigned i = 0; list && i < list->len && used->len < MOST_PER_LINE; i++) {
        Definition *each = &g_array_index(list, Definition, i);
        bool applies = has_own ? each->macro.path == path
                               : list->len <= MOST_DEFINITIONS && strrchr(each->macro.path, '.')[1] == 'h';
        if (applies && !g_ptr_array_find(used, each, NULL)) {
            g_ptr_array_add(used, each);
            g_auto(GStrv) words = g_regex_split(pattern_compiled("\\W+"), each->body, 0);
            for (char **word = words; *word; word++) {
                expand(definitions, *word, path, used);
            }
        }
    }
}

static void write_uses(const SyntaxTree *tree, const char *path, GHashTable *definitions, GString *text) {
    g_autoptr(GPtrArray) used = g_ptr_array_new();
    uint32_t line = 0;
    NODE_EACH (node, tree->root) {
        if (node->size > 1 || !g_str_has_suffix(node->kind, "identifier") || node_has(node, TAG_LABEL)) {
            continue;
        }
        g_ptr_array_set_size(used, node->line == line ? (int)used->len : 0);
        line = node->line;
        unsigned known = used->len;
        g_autofree char *name = node_text(node);
        expand(definitions, name, path, used);
        for (unsigned i = known; i < used->len; i++) {
            const Macro *macro = used->pdata[i];
            g_string_append_printf(text, "%u:%s\t%s\t%u\t%u\t%s\n", line, path, macro->name,
                                   macro->first_line, macro->last_line, macro->path);
        }
    }
}

static char *find_uses(const Sources *sources) {
    g_autoptr(GHashTable) definitions =
        g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)g_array_unref);
    g_autoptr(GPtrArray) trees = g_ptr_array_new_with_free_func((GDestroyNotify)syntax_tree_free);
    for (unsigned i = 0; i < sources->paths->len; i++) {
        const char *path = sources->paths->pdata[i];
        g_ptr_array_add(trees, syntax_parse_file(path));
        if (trees->pdata[i] && scope_role(path_below(path, sources->root), NULL, NULL) == ROLE_SOURCE) {
            add_definitions(trees->pdata[i], path, definitions);
        }
    }
    GString *text = g_string_new(g_checksum_get_string(sources->digest));
    g_string_append_c(text, '\n');
    for (unsigned i = 0; i < trees->len; i++) {
        if (trees->pdata[i]) {
            write_uses(trees->pdata[i], sources->paths->pdata[i], definitions, text);
        }
    }
    return g_string_free(text, FALSE);
}

static void index_uses(Macros *self) {
    for (char *rest = self->text, *line; (line = strsep(&rest, "\n"));) {
        char *place = strsep(&line, "\t"), *name = strsep(&line, "\t"), *first = strsep(&line, "\t"),
             *last = strsep(&line, "\t");
        if (!line) {
            continue;
        }
        GArray *list = g_hash_table_lookup(self->by_place, place);
        if (!list) {
            g_hash_table_insert(self->by_place, place, list = g_array_new(FALSE, FALSE, sizeof(Macro)));
        }
        Macro macro = {line, name, (uint32_t)g_ascii_strtoull(first, NULL, 10),
                       (uint32_t)g_ascii_strtoull(last, NULL, 10)};
        g_array_append_val(list, macro);
    }
}

Macros *macros_read(const Build *build) {
    g_autoptr(GPtrArray) paths = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GChecksum) digest = g_checksum_new(G_CHECKSUM_MD5);
    Sources sources = {build->job->options->root, paths, digest};
    walk_tree(sources.root, find_source, &sources);
    Macros *self = g_new(Macros, 1);
    *self =
        (Macros){NULL, g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)g_array_unref)};
    g_autofree char *path = g_build_filename(build->job->workspace, "native/macros", NULL);
    if (!g_file_get_contents(path, &self->text, NULL, NULL) ||
        !g_str_has_prefix(self->text, g_checksum_get_string(digest))) {
        g_free(self->text);
        self->text = find_uses(&sources);
        unlink(path);
        g_file_set_contents_full(path, self->text, -1,
                                 G_FILE_SET_CONTENTS_CONSISTENT | G_FILE_SET_CONTENTS_ONLY_EXISTING, 0666,
                                 NULL);
    }
    index_uses(self);
    return self;
}

void macros_free(Macros *self) {
    g_hash_table_unref(self->by_place);
    g_free(self->text);
    g_free(self);
}

const GArray *macros_on_line(const Macros *self, const char *path, uint32_t line) {
    char place[PATH_MAX + 16];
    g_snprintf(place, sizeof place, "%u:%s", line, path);
    return g_hash_table_lookup(self->by_place, place);
}
