/* Each node_modules becomes a folder of links. The folders above the root do too, as far up as they hold a
 * package.json, since a package of a workspace finds its settings and tools there. */
#include "runners/node/copy.h"

#include <stdlib.h>
#include <unistd.h>

#include "base/files.h"
#include "base/walk.h"
#include "runners/mirror.h"

static bool holds_packages(const char *path) {
    return g_str_has_suffix(path, "/node_modules");
}

/* Where a link to `file` should lead: into the copy for a package of the workspace. */
static char *target_of(const NodeCopy *self, const char *file) {
    g_autofree char *real = realpath(file, NULL);
    const char *inside = real ? g_str_equal(real, self->root) ? "" : path_below(real, self->root) : NULL;
    return inside && !strstr(inside, "node_modules") ? g_build_filename(self->path, inside, NULL)
                                                     : g_strdup(file);
}

/* Tools keep caches in hidden folders among the packages; the copy gets its own. */
static void link_entries(const NodeCopy *self, const char *from, const char *to) {
    g_autoptr(GDir) folder = g_mkdir_with_parents(to, 0777) == 0 ? g_dir_open(from, 0, NULL) : NULL;
    for (const char *name; folder && (name = g_dir_read_name(folder));) {
        g_autofree char *file = g_build_filename(from, name, NULL);
        g_autofree char *link = g_build_filename(to, name, NULL);
        g_autofree char *target = target_of(self, file);
        if (name[0] == '@') {
            link_entries(self, file, link);
        } else if (!g_str_has_prefix(name, ".vite") && !g_str_equal(name, ".cache")) {
            (void)!symlink(target, link);
        }
    }
}

static WalkStep link_packages(const char *path, const struct stat *file G_GNUC_UNUSED, void *data) {
    const NodeCopy *self = data;
    const char *name = strrchr(path, '/') + 1;
    if (!holds_packages(path)) {
        return name[0] == '.' ? WALK_PAST : WALK_ON;
    }
    g_autofree char *to = g_build_filename(self->path, path_below(path, self->root), NULL);
    if (!g_file_test(to, G_FILE_TEST_EXISTS)) {
        link_entries(self, path, to);
    }
    return WALK_PAST;
}

static bool is_in_workspace(const char *root, const char *above) {
    g_autofree char *parent = g_path_get_dirname(above);
    return folder_holds(above, "package.json") || folder_holds(above, "node_modules") ||
           (parent[1] && is_in_workspace(root, parent));
}

NodeCopy *node_copy_new(const char *root, GError **error) {
    g_autofree char *made = g_dir_make_tmp("faultline-XXXXXX", error);
    char *home = made ? realpath(made, NULL) : NULL;
    if (!home) {
        return NULL;
    }
    NodeCopy *self = g_new(NodeCopy, 1);
    *self = (NodeCopy){home, g_build_filename(home, root, NULL), root};
    if (!make_folder(self->path, error) || !node_copy_update(self, NULL, error)) {
        node_copy_free(self);
        return NULL;
    }
    mirror_link_surroundings(root, home, is_in_workspace);
    walk_tree(root, link_packages, self);
    return self;
}

void node_copy_free(NodeCopy *self) {
    remove_tree(self->home, NULL);
    g_free(self->home);
    g_free(self->path);
    g_free(self);
}

bool node_copy_update(const NodeCopy *self, const Variant *variant, GError **error) {
    return mirror_update_without(self->root, self->path, variant, holds_packages, error);
}
