#include "runners/catalog.h"

#include <stdlib.h>

#include "base/files.h"
#include "store/store_folder.h"

static void free_file(void *data) {
    CatalogFile *file = data;
    g_free(file->path);
    g_array_unref(file->lines);
    g_free(file);
}

Catalog *catalog_new(const RunOptions *options) {
    Catalog *self = g_new(Catalog, 1);
    *self = (Catalog){
        .files = g_ptr_array_new_with_free_func(free_file),
        .line_files = g_ptr_array_new(),
        .options = options,
        .by_path = g_hash_table_new(g_str_hash, g_str_equal),
        .by_spelling = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
    };
    return self;
}

void catalog_free(Catalog *self) {
    g_hash_table_unref(self->by_path);
    g_hash_table_unref(self->by_spelling);
    g_ptr_array_unref(self->line_files);
    g_ptr_array_unref(self->files);
    g_free(self);
}

static CatalogFile *file_at(Catalog *self, const char *relative) {
    CatalogFile *file = g_hash_table_lookup(self->by_path, relative);
    if (!file) {
        FileRole role = scope_role(relative, (const char **)self->options->include,
                                   (const char **)self->options->exclude);
        file = g_new(CatalogFile, 1);
        *file =
            (CatalogFile){g_strdup(relative), NO_FILE, role, g_array_new(false, false, sizeof(CatalogLine))};
        g_ptr_array_add(self->files, file);
        g_hash_table_insert(self->by_path, file->path, file);
    }
    return file;
}

static void note_line(Catalog *self, CatalogFile *file, CatalogLine line) {
    if (line.id == self->line_files->len) {
        g_ptr_array_add(self->line_files, file);
        g_array_append_val(file->lines, line);
    }
}

bool catalog_resume(Catalog *self, const StoredRun *run, GError **error) {
    for (uint32_t id = 0; id < run->files->len; id++) {
        const StoredFile *stored = &g_array_index(run->files, StoredFile, id);
        CatalogFile *file = file_at(self, stored->path);
        file->id = id;
        file->role = stored->role;
    }
    for (uint32_t id = 0; id < run->lines->len; id++) {
        const StoredLine *line = &g_array_index(run->lines, StoredLine, id);
        if (line->file == NO_FILE) {
            return fail_at(error, run->path, 0, "an imported run cannot be resumed");
        }
        CatalogFile *file = file_at(self, g_array_index(run->files, StoredFile, line->file).path);
        note_line(self, file, (CatalogLine){id, line->line});
    }
    return true;
}

/* A file that is reached through a link in the project is the project's, wherever the link leads. */
static CatalogFile *resolve(Catalog *self, const char *path) {
    const char *root = self->options->root;
    g_autofree char *joined = g_path_is_absolute(path) ? g_strdup(path) : g_build_filename(root, path, NULL);
    g_autofree char *real = realpath(joined, NULL);
    if (!real || !g_file_test(real, G_FILE_TEST_IS_REGULAR)) {
        return NULL;
    }
    g_autofree char *plain = g_canonicalize_filename(joined, NULL);
    const char *relative = path_below(real, root) ? path_below(real, root) : path_below(plain, root);
    return relative && !g_str_has_prefix(relative, STORE_NAME "/") ? file_at(self, relative) : NULL;
}

CatalogFile *catalog_find(Catalog *self, const char *path) {
    void *file = NULL;
    if (!g_hash_table_lookup_extended(self->by_spelling, path, NULL, &file)) {
        file = resolve(self, path);
        g_hash_table_insert(self->by_spelling, g_strdup(path), file);
    }
    return file;
}

CatalogFile *catalog_add_file(Catalog *self, RunWriter *writer, const char *path) {
    CatalogFile *file = catalog_find(self, path);
    if (file && file->id == NO_FILE) {
        StoredFile stored = {file->path, file->role};
        g_autofree char *absolute = g_build_filename(self->options->root, file->path, NULL);
        g_autofree char *hash G_GNUC_UNUSED = stored_file_stamp(&stored, absolute);
        file->id = run_writer_file(writer, &stored);
    }
    return file;
}

uint32_t catalog_add_line(Catalog *self, RunWriter *writer, const char *path, uint32_t number,
                          const char *function) {
    CatalogFile *file = number ? catalog_add_file(self, writer, path) : NULL;
    if (!file) {
        return HIT_IGNORED;
    }
    uint32_t id =
        run_writer_line(writer, &(StoredLine){file->id, number, function && *function ? function : NULL});
    note_line(self, file, (CatalogLine){id, number});
    return id;
}

bool catalog_note_hits(Catalog *self, const GArray *hits, bool failed) {
    bool ran_source = false;
    const CatalogFile *previous = NULL;
    for (unsigned i = 0; i < hits->len; i++) {
        uint32_t line = g_array_index(hits, Hit, i).id;
        CatalogFile *file = line < self->line_files->len ? self->line_files->pdata[line] : NULL;
        if (file && file != previous) {
            file->ran = true;
            file->ran_in_failure |= failed;
            ran_source |= file->role == ROLE_SOURCE;
            previous = file;
        }
    }
    return ran_source;
}
