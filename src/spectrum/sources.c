#include "spectrum/sources.h"

#include <dirent.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

/* The search for a file gives up after this many entries: the working directory may be a whole home. */
enum { MAX_ENTRIES_SEARCHED = 50000 };

struct Sources {
    char *root;          /* resolved, and ending in '/'; NULL where it does not exist */
    GHashTable *texts;   /* file -> SourceText, or NULL where it was not found */
    GHashTable *by_name; /* base name -> the paths below the root that have it; made on first need */
};

static void source_text_free(void *pointer) {
    SourceText *text = pointer;
    if (text) {
        g_free(text->lines[0]);
        g_free(text->lines);
        g_free(text->path);
        g_free(text);
    }
}

static char *resolved_folder(const char *path) {
    g_autofree char *resolved = realpath(path, NULL);
    return resolved ? g_strconcat(resolved, resolved[1] ? "/" : "", NULL) : NULL;
}

Sources *sources_new(const char *root) {
    Sources *self = g_new0(Sources, 1);
    self->root = resolved_folder(root ? root : ".");
    self->texts = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, source_text_free);
    return self;
}

void sources_free(Sources *self) {
    g_clear_pointer(&self->by_name, g_hash_table_unref);
    g_hash_table_unref(self->texts);
    g_free(self->root);
    g_free(self);
}

static void index_file(GHashTable *by_name, const char *name, char *path) {
    GPtrArray *paths = g_hash_table_lookup(by_name, name);
    if (!paths) {
        paths = g_ptr_array_new_with_free_func(g_free);
        g_hash_table_insert(by_name, g_strdup(name), paths);
    }
    g_ptr_array_add(paths, path);
}

static GHashTable *index_files(const char *root) {
    GHashTable *by_name =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_ptr_array_unref);
    g_autoptr(GPtrArray) folders = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_add(folders, g_strdup(root));
    size_t seen = 0;
    for (guint i = 0; i < folders->len && seen < MAX_ENTRIES_SEARCHED; i++) {
        DIR *folder = opendir(folders->pdata[i]);
        for (struct dirent *entry; folder && (entry = readdir(folder)); seen++) {
            if (entry->d_name[0] == '.' || g_str_equal(entry->d_name, "node_modules")) {
                continue;
            }
            char *path = g_build_filename(folders->pdata[i], entry->d_name, NULL);
            if (entry->d_type == DT_DIR) {
                g_ptr_array_add(folders, path);
            } else {
                index_file(by_name, entry->d_name, path);
            }
        }
        g_clear_pointer(&folder, closedir);
    }
    return by_name;
}

/* The one path that ends in `file`. Of several none is taken, since wrong text is worse than none. */
static const char *search(Sources *self, const char *file) {
    if (!self->by_name) {
        self->by_name = index_files(self->root);
    }
    g_autofree char *ending = g_strconcat("/", file, NULL);
    const GPtrArray *paths = g_hash_table_lookup(self->by_name, strrchr(ending, '/') + 1);
    const char *found = NULL;
    for (guint i = 0; paths && i < paths->len; i++) {
        if (g_str_has_suffix(paths->pdata[i], ending)) {
            if (found) {
                return NULL;
            }
            found = paths->pdata[i];
        }
    }
    return found;
}

static SourceText *read_text(const Sources *self, const char *path) {
    g_autofree char *resolved = path ? realpath(path, NULL) : NULL;
    struct stat status;
    char *bytes = NULL;
    gsize length = 0;
    if (!resolved || !g_str_has_prefix(resolved, self->root) || stat(resolved, &status) != 0 ||
        !S_ISREG(status.st_mode) || status.st_size > SOURCES_MAX_FILE ||
        !g_file_get_contents(resolved, &bytes, &length, NULL)) {
        return NULL;
    }
    GPtrArray *lines = g_ptr_array_new();
    char *start = bytes;
    do {
        char *end = memchr(start, '\n', (size_t)(bytes + length - start));
        end = end ? end : bytes + length;
        *(end - (end > start && end[-1] == '\r')) = '\0';
        g_ptr_array_add(lines, start);
        start = end + 1;
    } while (start < bytes + length);

    g_autofree char *here = resolved_folder(".");
    SourceText *text = g_new(SourceText, 1);
    text->path = g_strdup(resolved + (here && g_str_has_prefix(resolved, here) ? strlen(here) : 0));
    text->line_count = lines->len;
    text->lines = (char **)g_ptr_array_free(lines, false);
    return text;
}

const SourceText *sources_file(Sources *self, const char *file) {
    void *text = NULL;
    if (file && self->root && !g_hash_table_lookup_extended(self->texts, file, NULL, &text)) {
        g_autofree char *direct = g_canonicalize_filename(file, self->root);
        text = read_text(self, direct);
        text = text ? text : read_text(self, search(self, file));
        g_hash_table_insert(self->texts, g_strdup(file), text);
    }
    return text;
}

const char *sources_line(Sources *self, const Element *element) {
    const SourceText *text = sources_file(self, element->file);
    return text && element->line >= 1 && element->line <= text->line_count ? text->lines[element->line - 1]
                                                                           : NULL;
}
