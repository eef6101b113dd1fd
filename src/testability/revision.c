/* Git lists the files that differ from the revision, and gives their old text. All others are read from the
 * work tree again, so a file that git ignores or that lies in a submodule counts as unchanged. */
#include "testability/revision.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "git/git.h"
#include "source/language.h"
#include "source/roles.h"

/* Few enough that their text stays far below what is kept of a command's output. */
enum { BLOBS_AT_ONCE = 100 };

typedef struct {
    char *root;
    GHashTable *texts; /* the absolute path of each changed file to its old GBytes, or to NULL if it is new */
    GPtrArray *paths, *blobs; /* those whose text is yet to be asked for */
} Changes;

static char *real_path(const char *path) {
    char *real = realpath(path, NULL), *copy = g_strdup(real ? real : path);
    free(real);
    return copy;
}

static void free_text(gpointer text) {
    g_bytes_unref(text);
}

/* Each record is ":mode mode blob blob status", a NUL, the path and a NUL. */
static bool list_changed(Changes *self, const char *base, GError **error) {
    g_autoptr(GString) raw = git_run(
        self->root,
        (const char *[]){"diff-index", "--raw", "--no-renames", "--no-abbrev", "-z", base, "--", NULL}, NULL,
        error);
    for (const char *record = raw ? raw->str : NULL; raw && record < raw->str + raw->len;) {
        const char *name = record + strlen(record) + 1;
        g_auto(GStrv) words = g_strsplit(record, " ", -1);
        if (language_of(name) && g_strv_length(words) > 2 && g_str_has_prefix(record, ":100")) {
            g_ptr_array_add(self->paths, g_build_filename(self->root, name, NULL));
            g_ptr_array_add(self->blobs, g_strdup(words[2]));
        } else if (language_of(name) && g_str_has_prefix(record, ":000")) {
            g_hash_table_insert(self->texts, g_build_filename(self->root, name, NULL), NULL);
        }
        record = name + strlen(name) + 1;
    }
    return raw != NULL;
}

static bool list_untracked(Changes *self, GError **error) {
    g_autoptr(GString) names = git_run(
        self->root, (const char *[]){"ls-files", "--others", "--exclude-standard", "-z", NULL}, NULL, error);
    for (size_t at = 0; names && at < names->len; at += strlen(names->str + at) + 1) {
        g_hash_table_insert(self->texts, g_build_filename(self->root, names->str + at, NULL), NULL);
    }
    return names != NULL;
}

/* Git answers each name with a line "blob type size", that many bytes and a line feed. */
static bool fetch_texts(Changes *self, unsigned first, const char *request_file, GError **error) {
    unsigned end = MIN(first + BLOBS_AT_ONCE, self->blobs->len);
    g_autoptr(GString) request = g_string_new(NULL);
    for (unsigned i = first; i < end; i++) {
        g_string_append_printf(request, "%s\n", (char *)self->blobs->pdata[i]);
    }
    g_autoptr(GString) reply =
        g_file_set_contents_full(request_file, request->str, -1, G_FILE_SET_CONTENTS_NONE, 0600, error)
            ? git_run(self->root, (const char *[]){"cat-file", "--batch", NULL}, request_file, error)
            : NULL;
    size_t at = 0;
    for (unsigned i = first; reply && i < end; i++) {
        g_autofree char *head = g_strconcat(self->blobs->pdata[i], " blob ", NULL);
        char *text = NULL;
        size_t size = g_str_has_prefix(reply->str + at, head)
                          ? g_ascii_strtoull(reply->str + at + strlen(head), &text, 10)
                          : 0;
        if (!text || (size_t)(text - reply->str) + size + 2 > reply->len) {
            return fail_at(error, self->paths->pdata[i], 0,
                           "git does not have its earlier text; fetch the whole history");
        }
        g_hash_table_insert(self->texts, g_strdup(self->paths->pdata[i]), g_bytes_new(text + 1, size));
        at = text - reply->str + size + 2;
    }
    return reply != NULL;
}

static bool read_changes(Changes *self, const char *revision, GError **error) {
    g_autofree char *commit = git_commit(self->root, revision);
    if (!commit) {
        return fail(error,
                    "git knows no revision '%s'; check the name, and in a shallow clone fetch it first",
                    revision);
    }
    /* What has happened on the other branch since is no part of this change. */
    g_autofree char *base = git_ask(self->root, (const char *[]){"merge-base", commit, "HEAD", NULL});
    g_autofree char *request_file = NULL;
    int descriptor = g_file_open_tmp("faultline-XXXXXX", &request_file, error);
    if (descriptor < 0) {
        return false;
    }
    close(descriptor);
    bool ok = list_untracked(self, error) && list_changed(self, base ? base : commit, error);
    for (unsigned first = 0; ok && first < self->blobs->len; first += BLOBS_AT_ONCE) {
        ok = fetch_texts(self, first, request_file, error);
    }
    unlink(request_file);
    return ok;
}

static SourceProject *project_before(const Changes *self, const SourceProject *now, SourceOptions options) {
    SourceProject *before = source_project_new();
    for (unsigned i = 0; i < now->files->len; i++) {
        const SourceFile *file = now->files->pdata[i];
        g_autofree char *path = real_path(file->path);
        gpointer text = NULL;
        if (!g_hash_table_lookup_extended(self->texts, path, NULL, &text) || text) {
            SourceFile *earlier = source_project_add(before, file->path);
            earlier->is_named = file->is_measured;
            earlier->role = file->role;
            earlier->text = text ? g_bytes_ref(text) : NULL;
        }
    }
    /* The code of a file that is gone may have moved into one that is here. */
    for (unsigned i = 0; i < self->paths->len; i++) {
        const char *path = self->paths->pdata[i];
        bool is_source = scope_role(path + strlen(self->root) + 1, NULL, NULL) == ROLE_SOURCE;
        if (!g_file_test(path, G_FILE_TEST_EXISTS) && (is_source || options.include_tests)) {
            source_project_add(before, path)->text = g_bytes_ref(g_hash_table_lookup(self->texts, path));
        }
    }
    source_project_load(before, options);
    return before;
}

SourceProject *revision_read(const SourceProject *now, const char *const *paths, SourceOptions options,
                             const char *revision, GError **error) {
    g_autofree char *folder =
        g_file_test(*paths, G_FILE_TEST_IS_DIR) ? g_strdup(*paths) : g_path_get_dirname(*paths);
    g_autofree char *top = git_ask(folder, (const char *[]){"rev-parse", "--show-toplevel", NULL});
    if (!top) {
        fail_at(error, *paths, 0, "not in a git repository that can be read, which --since needs");
        return NULL;
    }
    g_autofree char *root = real_path(top);
    g_autoptr(GHashTable) texts = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, free_text);
    g_autoptr(GPtrArray) changed = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) blobs = g_ptr_array_new_with_free_func(g_free);
    Changes self = {root, texts, changed, blobs};
    return read_changes(&self, revision, error) ? project_before(&self, now, options) : NULL;
}
