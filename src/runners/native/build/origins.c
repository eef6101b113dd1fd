/* Most names lead into the copy. Two kinds do not: a #line that was written in another folder, as by a parser
 * generator that ran long ago, and a source that the build copied to another place. Those are sought by the
 * ends of their paths. */
#include "runners/native/build/origins.h"

#include "base/files.h"
#include "base/paths.h"
#include "base/walk.h"
#include "runners/mirror.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

struct Origins {
    const char *root, *copy;
    GMutex lock;
    PathIndex *files; /* the project's; NULL until it is needed */
    GHashTable *line_counts;
};

Origins *origins_new(const char *root, const char *copy) {
    Origins *self = g_new(Origins, 1);
    *self =
        (Origins){root, copy, .line_counts = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL)};
    g_mutex_init(&self->lock);
    return self;
}

void origins_free(Origins *self) {
    g_clear_pointer(&self->files, path_index_free);
    g_hash_table_unref(self->line_counts);
    g_mutex_clear(&self->lock);
    g_free(self);
}

uint32_t origins_line_count(Origins *self, const char *path) {
    g_autoptr(GMutexLocker) held = g_mutex_locker_new(&self->lock);
    void *known;
    if (g_hash_table_lookup_extended(self->line_counts, path, NULL, &known)) {
        return GPOINTER_TO_UINT(known);
    }
    g_autofree char *text = NULL;
    size_t size = 0;
    g_file_get_contents(path, &text, &size, NULL);
    uint32_t count = size > 0 && text[size - 1] != '\n';
    for (size_t i = 0; i < size; i++) {
        count += text[i] == '\n' || (text[i] == '\r' && text[i + 1] != '\n');
    }
    g_hash_table_insert(self->line_counts, g_strdup(path), GUINT_TO_POINTER(count));
    return count;
}

static WalkStep index_file(const char *path, const struct stat *file, void *files) {
    if (S_ISREG(file->st_mode)) {
        path_index_add(files, path);
    }
    return S_ISDIR(file->st_mode) && is_outside_sources(path) ? WALK_PAST : WALK_ON;
}

static char *find_by_ending(Origins *self, const char *path, const char *extension) {
    g_autoptr(GMutexLocker) held = g_mutex_locker_new(&self->lock);
    if (!self->files) {
        walk_tree(self->root, index_file, self->files = path_index_new());
    }
    g_autofree char *whole = g_strconcat(path, extension, NULL);
    const char *found = NULL;
    for (const char *ending = whole; ending && !found; ending = path_next_ending(ending)) {
        found = path_index_find(self->files, ending);
    }
    return g_strdup(found);
}

/* A copy, or a template such as config.h.in, has the lines of what was made from it. */
static char *find_template(Origins *self, const char *generated) {
    for (const char *const *extension = (const char *[]){"", ".in", ".cmake", NULL}; *extension;
         extension++) {
        g_autofree char *found = find_by_ending(self, generated, *extension);
        if (found && origins_line_count(self, found) == origins_line_count(self, generated)) {
            return g_steal_pointer(&found);
        }
    }
    return NULL;
}

char *origins_find(Origins *self, const char *folder, const char *path) {
    g_autofree char *spelt = g_path_is_absolute(path) ? g_strdup(path) : g_build_filename(folder, path, NULL);
    g_autofree char *real = realpath(spelt, NULL);
    if (!real) {
        return find_by_ending(self, path, "");
    }
    const char *copied = path_below(real, self->copy);
    g_autofree char *original = copied ? g_build_filename(self->root, copied, NULL) : g_strdup(real);
    return access(original, F_OK) == 0 ? g_steal_pointer(&original) : find_template(self, real);
}
