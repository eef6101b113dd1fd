/* git lists all that it ignores in one call, with a wholly ignored folder as one entry. It does not look into
 * submodules, so each repository on the way to a path is asked once. */
#include "git/ignored.h"

#include "base/files.h"
#include "git/git.h"

struct IgnoredFiles {
    char *root;
    GHashTable *entries; /* from the root, without a last slash */
    GHashTable *visited; /* the folders that have been looked at for a repository */
};

IgnoredFiles *ignored_files_new(const char *root) {
    IgnoredFiles *self = g_new(IgnoredFiles, 1);
    *self = (IgnoredFiles){g_strdup(root), g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
                           g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL)};
    return self;
}

void ignored_files_free(IgnoredFiles *self) {
    g_free(self->root);
    g_hash_table_unref(self->entries);
    g_hash_table_unref(self->visited);
    g_free(self);
}

#define LIST_IGNORED "ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory"

/* git will not read the settings of another user's repository, such as one that a container mounts. An empty
 * repository of ours then stands in, so that the .gitignore files alone decide. */
static GString *list_ignored(const char *folder) {
    GString *list = git_run(folder, (const char *[]){LIST_IGNORED, NULL}, NULL, NULL);
    g_autofree char *empty = list ? NULL : g_dir_make_tmp("faultline-XXXXXX", NULL);
    if (empty) {
        g_free(git_ask(empty, (const char *[]){"init", "--quiet", "--bare", NULL}));
        list = git_run(folder, (const char *[]){"--git-dir", empty, "--work-tree", ".", LIST_IGNORED, NULL},
                       NULL, NULL);
        remove_tree(empty, NULL);
    }
    return list;
}

/* `prefix` is empty for the root, and else a folder with its last slash. */
static void visit(IgnoredFiles *self, const char *prefix) {
    if (!g_hash_table_add(self->visited, g_strdup(prefix))) {
        return;
    }
    g_autofree char *folder = g_canonicalize_filename(*prefix ? prefix : ".", self->root);
    if (*prefix ? !folder_holds(folder, ".git") : !git_may_hold(folder)) {
        return;
    }
    g_autoptr(GString) list = list_ignored(folder);
    for (const char *entry = list ? list->str : ""; *entry; entry += strlen(entry) + 1) {
        char *path = g_strconcat(prefix, entry, NULL);
        path[strlen(path) - g_str_has_suffix(path, "/")] = '\0';
        g_hash_table_add(self->entries, path);
    }
}

bool ignored_files_hold(IgnoredFiles *self, const char *path) {
    for (const char *name = path; name;) {
        g_autofree char *prefix = g_strndup(path, name - path);
        visit(self, prefix);
        const char *end = strchrnul(name, '/');
        g_autofree char *entry = g_strndup(path, end - path);
        if (g_hash_table_contains(self->entries, entry)) {
            return true;
        }
        name = *end ? end + 1 : NULL;
    }
    return false;
}
