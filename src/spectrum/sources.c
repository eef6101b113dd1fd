/* A file is read once, and parsed only when its tree is asked for. The project's folders are listed only when
 * a file is not at its own path. */
#include "spectrum/sources.h"

#include <dirent.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "base/paths.h"
#include "base/strings.h"
#include "git/ignored.h"
#include "source/roles.h"

/* The search for a file gives up after this many entries: the working directory may be a whole home. */
enum { MAX_ENTRIES_SEARCHED = 50000 };

/* The search for a word reads no more than this of the test files, which takes a few milliseconds. */
enum { MAX_TEST_BYTES_SEARCHED = 8 << 20 };

struct Sources {
    IgnoredFiles *ignored;
    char *root;              /* resolved, and ending in '/'; NULL where it does not exist */
    GHashTable *texts;       /* file -> SourceText, or NULL where it was not found */
    GHashTable *trees;       /* file -> SyntaxTree, or NULL */
    PathIndex *paths;        /* of the files below the root, from the root; made on first need */
    GPtrArray *source_files; /* those of them that are in a known language, in order */
    GPtrArray *test_files;   /* those of them that hold tests; made on first need */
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
    self->ignored = ignored_files_new(self->root);
    self->texts = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, source_text_free);
    self->trees = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)syntax_tree_free);
    return self;
}

void sources_free(Sources *self) {
    g_clear_pointer(&self->paths, path_index_free);
    g_clear_pointer(&self->source_files, g_ptr_array_unref);
    g_clear_pointer(&self->test_files, g_ptr_array_unref);
    g_hash_table_unref(self->trees);
    g_hash_table_unref(self->texts);
    ignored_files_free(self->ignored);
    g_free(self->root);
    g_free(self);
}

static void index_file(Sources *self, const char *path) {
    path_index_add(self->paths, path);
    if (syntax_language_of(path) != SYNTAX_UNKNOWN) {
        g_ptr_array_add(self->source_files, g_strdup(path));
    }
}

static void index_files(Sources *self) {
    if (self->paths) {
        return;
    }
    self->paths = path_index_new();
    self->source_files = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) folders = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_add(folders, g_strdup(self->root));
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
                index_file(self, path + strlen(self->root));
                g_free(path);
            }
        }
        g_clear_pointer(&folder, closedir);
    }
    sort_strings(self->source_files);
}

static SourceText *read_text(const Sources *self, const char *path) {
    g_autofree char *resolved = path ? realpath(path, NULL) : NULL;
    struct stat status;
    char *bytes = NULL;
    gsize length = 0;
    if (!resolved || !g_str_has_prefix(resolved, self->root) || stat(resolved, &status) != 0 ||
        !S_ISREG(status.st_mode) || status.st_size > SOURCES_MAX_FILE ||
        ignored_files_hold(self->ignored, resolved + strlen(self->root)) ||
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
    text->size = (uint32_t)length;
    text->lines = (char **)g_ptr_array_free(lines, false);
    return text;
}

const SourceText *sources_file(Sources *self, const char *file) {
    void *text = NULL;
    if (file && self->root && !g_hash_table_lookup_extended(self->texts, file, NULL, &text)) {
        g_autofree char *direct = g_canonicalize_filename(file, self->root);
        text = read_text(self, direct);
        if (!text) {
            index_files(self);
            const char *found = path_index_find(self->paths, file);
            g_autofree char *longer = found ? g_strconcat(self->root, found, NULL) : NULL;
            text = read_text(self, longer);
        }
        g_hash_table_insert(self->texts, g_strdup(file), text);
    }
    return text;
}

void sources_parse(Sources *self, const GPtrArray *files) {
    g_autofree const SourceText **texts = g_new(const SourceText *, files->len);
    g_autofree SyntaxTree **trees = g_new(SyntaxTree *, files->len);
    for (guint i = 0; i < files->len; i++) {
        texts[i] =
            g_hash_table_contains(self->trees, files->pdata[i]) ? NULL : sources_file(self, files->pdata[i]);
    }
#pragma omp parallel for schedule(dynamic) if (files->len > 1)
    for (guint i = 0; i < files->len; i++) {
        trees[i] = texts[i] ? syntax_parse_file(texts[i]->path) : NULL;
    }
    for (guint i = 0; i < files->len; i++) {
        if (texts[i]) {
            g_hash_table_insert(self->trees, g_strdup(files->pdata[i]), trees[i]);
        }
    }
}

const SyntaxTree *sources_tree(Sources *self, const char *file) {
    const SourceText *text = sources_file(self, file);
    if (text && !g_hash_table_contains(self->trees, file)) {
        g_hash_table_insert(self->trees, g_strdup(file), syntax_parse_file(text->path));
    }
    return text ? g_hash_table_lookup(self->trees, file) : NULL;
}

const char *sources_test_file_with(Sources *self, const char *word) {
    if (!self->root) {
        return NULL;
    }
    index_files(self);
    if (!self->test_files) {
        self->test_files = g_ptr_array_new();
        for (guint i = 0; i < self->source_files->len; i++) {
            if (scope_role(self->source_files->pdata[i], NULL, NULL) == ROLE_TEST) {
                g_ptr_array_add(self->test_files, self->source_files->pdata[i]);
            }
        }
    }
    size_t searched = 0;
    for (guint i = 0; i < self->test_files->len && searched < MAX_TEST_BYTES_SEARCHED; i++) {
        const char *file = self->test_files->pdata[i];
        const SourceText *text = sources_file(self, file);
        if (text && memmem(text->lines[0], text->size, word, strlen(word))) {
            return file;
        }
        searched += text ? text->size : 0;
    }
    return NULL;
}

const char *sources_line(Sources *self, const Element *element) {
    const SourceText *text = sources_file(self, element->file);
    return text && element->line >= 1 && element->line <= text->line_count ? text->lines[element->line - 1]
                                                                           : NULL;
}
