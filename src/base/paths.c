/* The index lists the paths by their last part, which any two spellings of a file share. */
#include "base/paths.h"

#include <string.h>

struct PathIndex {
    GHashTable *by_name; /* last part -> GPtrArray of paths */
    GHashTable *paths;   /* owns them */
};

bool path_ends_with(const char *path, const char *ending) {
    if (!g_str_has_suffix(path, ending)) {
        return false;
    }
    size_t before = strlen(path) - strlen(ending);
    return before == 0 || path[before - 1] == '/';
}

const char *path_next_ending(const char *path) {
    const char *slash = strchr(path, '/');
    return slash ? slash + 1 : NULL;
}

static const char *last_part(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

PathIndex *path_index_new(void) {
    PathIndex *self = g_new(PathIndex, 1);
    self->by_name = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)g_ptr_array_unref);
    self->paths = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    return self;
}

void path_index_free(PathIndex *self) {
    g_hash_table_unref(self->by_name);
    g_hash_table_unref(self->paths);
    g_free(self);
}

void path_index_add(PathIndex *self, const char *path) {
    if (g_hash_table_contains(self->paths, path)) {
        return;
    }
    char *copy = g_strdup(path);
    g_hash_table_add(self->paths, copy);
    GPtrArray *namesakes = g_hash_table_lookup(self->by_name, last_part(copy));
    if (!namesakes) {
        namesakes = g_ptr_array_new();
        g_hash_table_insert(self->by_name, (char *)last_part(copy), namesakes);
    }
    g_ptr_array_add(namesakes, copy);
}

const char *path_index_find(const PathIndex *self, const char *ending) {
    const char *found = g_hash_table_lookup(self->paths, ending);
    const GPtrArray *namesakes = found ? NULL : g_hash_table_lookup(self->by_name, last_part(ending));
    for (guint i = 0; namesakes && i < namesakes->len; i++) {
        if (path_ends_with(namesakes->pdata[i], ending)) {
            if (found) {
                return NULL;
            }
            found = namesakes->pdata[i];
        }
    }
    return found;
}

const char *path_index_find_within(const PathIndex *self, const char *longer) {
    const char *found = NULL;
    for (; longer && !found; longer = path_next_ending(longer)) {
        found = g_hash_table_lookup(self->paths, longer);
    }
    return found;
}
