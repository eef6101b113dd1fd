/* A file may be spelt in many ways, so each spelling is resolved on disk once and then remembered. */
#include "runners/catalog.h"

#include <stdlib.h>

#include "base/files.h"
#include "base/pair.h"
#include "store/store_folder.h"

#define HOLD(self) g_autoptr(GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new(&(self)->lock)

static void free_file(void *data) {
    CatalogFile *file = data;
    g_free(file->path);
    g_array_unref(file->lines);
    g_free(file);
}

Catalog *catalog_new(const char *root, const char *const *include, const char *const *exclude) {
    Catalog *self = g_new(Catalog, 1);
    *self = (Catalog){
        .files = g_ptr_array_new(),
        .lines = g_array_new(false, false, sizeof(StoredLine)),
        .branches = g_array_new(false, false, sizeof(StoredBranch)),
        .dependencies = g_array_new(false, false, sizeof(Dependency)),
        .changed_roles = g_array_new(false, false, sizeof(uint32_t)),
        .root = root,
        .include = include,
        .exclude = exclude,
        .strings = g_string_chunk_new(64 << 10),
        .by_path = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, free_file),
        .line_ids = g_hash_table_new(NULL, NULL),
        .branch_ids = g_hash_table_new(NULL, NULL),
        .by_spelling = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
    };
    g_mutex_init(&self->lock);
    return self;
}

void catalog_free(Catalog *self) {
    g_mutex_clear(&self->lock);
    g_ptr_array_unref(self->files);
    g_array_unref(self->lines);
    g_array_unref(self->branches);
    g_array_unref(self->dependencies);
    g_array_unref(self->changed_roles);
    g_string_chunk_free(self->strings);
    g_hash_table_unref(self->by_path);
    g_hash_table_unref(self->line_ids);
    g_hash_table_unref(self->branch_ids);
    g_hash_table_unref(self->by_spelling);
    g_free(self);
}

static const char *keep(Catalog *self, const char *text) {
    return text && *text ? g_string_chunk_insert_const(self->strings, text) : NULL;
}

static CatalogFile *file_at(Catalog *self, const char *relative) {
    CatalogFile *file = g_hash_table_lookup(self->by_path, relative);
    if (!file) {
        file = g_new(CatalogFile, 1);
        *file = (CatalogFile){g_strdup(relative), NO_FILE, scope_role(relative, self->include, self->exclude),
                              g_array_new(false, false, sizeof(CatalogLine))};
        g_hash_table_insert(self->by_path, file->path, file);
    }
    return file;
}

/* A file that is reached through a link in the project is the project's, wherever the link leads. */
static CatalogFile *resolve(Catalog *self, const char *path) {
    const char *root = self->root;
    g_autofree char *joined = g_path_is_absolute(path) ? g_strdup(path) : g_build_filename(root, path, NULL);
    g_autofree char *real = realpath(joined, NULL);
    if (!real || !g_file_test(real, G_FILE_TEST_IS_REGULAR)) {
        return NULL;
    }
    g_autofree char *plain = g_canonicalize_filename(joined, NULL);
    const char *relative = path_below(real, root) ? path_below(real, root) : path_below(plain, root);
    return relative && !g_str_has_prefix(relative, STORE_NAME "/") ? file_at(self, relative) : NULL;
}

static CatalogFile *find(Catalog *self, const char *path) {
    void *file = NULL;
    if (!g_hash_table_lookup_extended(self->by_spelling, path, NULL, &file)) {
        file = resolve(self, path);
        g_hash_table_insert(self->by_spelling, g_strdup(path), file);
    }
    return file;
}

static CatalogFile *give_id(Catalog *self, CatalogFile *file) {
    if (file && file->id == NO_FILE) {
        file->id = self->files->len;
        g_ptr_array_add(self->files, file);
    }
    return file;
}

static uint32_t add_line(Catalog *self, CatalogFile *file, uint32_t number, const char *function) {
    CatalogLine line = {0, number};
    if (pair_intern(self->line_ids, file->id, number, self->lines->len, &line.id)) {
        StoredLine stored = {file->id, number, keep(self, function)};
        g_array_append_val(self->lines, stored);
        g_array_append_val(file->lines, line);
    }
    return line.id;
}

static uint32_t add_branch(Catalog *self, StoredBranch branch) {
    uint32_t id;
    if (pair_intern(self->branch_ids, branch.line, branch.ordinal, self->branches->len, &id)) {
        g_array_append_val(self->branches, branch);
    }
    return id;
}

bool catalog_resume(Catalog *self, const StoredRun *run, GError **error) {
    g_assert(self->files->len == 0);
    bool ok = true;
    for (uint32_t id = 0; ok && id < run->files->len; id++) {
        const StoredFile *stored = &g_array_index(run->files, StoredFile, id);
        CatalogFile *file = give_id(self, file_at(self, stored->path));
        file->role = stored->role;
        ok = file->id == id;
    }
    for (uint32_t id = 0; ok && id < run->lines->len; id++) {
        const StoredLine *line = &g_array_index(run->lines, StoredLine, id);
        ok = line->file != NO_FILE &&
             add_line(self, self->files->pdata[line->file], line->line, line->function) == id;
    }
    for (uint32_t id = 0; ok && id < run->branches->len; id++) {
        ok = add_branch(self, g_array_index(run->branches, StoredBranch, id)) == id;
    }
    return ok || fail_at(error, run->path, 0, "an imported run cannot be resumed");
}

CatalogFile *catalog_find(Catalog *self, const char *path) {
    HOLD(self);
    return find(self, path);
}

uint32_t catalog_line(Catalog *self, const char *path, uint32_t line, const char *function) {
    HOLD(self);
    CatalogFile *file = line ? give_id(self, find(self, path)) : NULL;
    return file ? add_line(self, file, line, function) : HIT_IGNORED;
}

static CatalogFile *file_of_line(const Catalog *self, uint32_t line_id) {
    return line_id < self->lines->len
               ? self->files->pdata[g_array_index(self->lines, StoredLine, line_id).file]
               : NULL;
}

uint32_t catalog_branch(Catalog *self, uint32_t line_id, uint32_t ordinal) {
    HOLD(self);
    const CatalogFile *file = file_of_line(self, line_id);
    return file && file->role == ROLE_SOURCE ? add_branch(self, (StoredBranch){line_id, ordinal})
                                             : HIT_IGNORED;
}

void catalog_mark_test_code(Catalog *self, const char *path) {
    HOLD(self);
    CatalogFile *file = give_id(self, find(self, path));
    if (file && file->role == ROLE_SOURCE && !scope_matches(file->path, self->include)) {
        file->role = ROLE_TEST;
        g_array_append_val(self->changed_roles, file->id);
    }
}

void catalog_depend_on(Catalog *self, const char *path) {
    HOLD(self);
    give_id(self, find(self, path));
}

void catalog_add_dependency(Catalog *self, Dependency dependency) {
    HOLD(self);
    Dependency kept = {keep(self, dependency.name), keep(self, dependency.version),
                       keep(self, dependency.path)};
    g_array_append_val(self->dependencies, kept);
}

bool catalog_note_hits(Catalog *self, const GArray *hits, bool failed) {
    HOLD(self);
    bool ran_source = false;
    const CatalogFile *previous = NULL;
    for (unsigned i = 0; i < hits->len; i++) {
        CatalogFile *file = file_of_line(self, g_array_index(hits, Hit, i).id);
        if (file && file != previous) {
            file->ran = true;
            file->ran_in_failure |= failed;
            ran_source |= file->role == ROLE_SOURCE;
            previous = file;
        }
    }
    return ran_source;
}
