/* Products are told by name or by a file that their tool leaves in its folder. */
#include "collect/project_files.h"

#include <stdlib.h>

#include "base/files.h"
#include "base/walk.h"
#include "git/ignored.h"
#include "store/store_folder.h"

/* A link may lead back to a folder above it. */
enum { LINK_DEPTH_LIMIT = 2 };

static const char *const cache_folders[] = {
    ".git",  STORE_NAME,     "__pycache__", ".hypothesis", ".gradle",        ".tox", ".nox",
    ".idea", "node_modules", ".deps",       ".libs",       "autom4te.cache", NULL};
static const char *const product_endings[] = {".pyc",  ".o",   ".lo", "/run.sqlite", ".gcda",
                                              ".gcno", ".swp", "~",   "/.coverage",  NULL};

typedef struct {
    const char *root;
    IgnoredFiles *ignored;
    bool with_ignored;
    ProjectFileVisitor visit;
    void *data;
    unsigned link_depth;
} Walk;

static bool is_made_by_tool(const char *folder) {
    const char *name = strrchr(folder, '/') + 1;
    return g_strv_contains(cache_folders, name) || folder_holds(folder, "CACHEDIR.TAG") ||
           folder_holds(folder, "pyvenv.cfg") || folder_holds(folder, "meson-private") ||
           (folder_holds(folder, "CMakeCache.txt") && !folder_holds(folder, "CMakeLists.txt")) ||
           (g_str_equal(name, "target") && folder_holds(folder, "../pom.xml")) ||
           (g_str_equal(name, "build") &&
            (folder_holds(folder, "classes") || folder_holds(folder, "test-results")));
}

static bool is_product(const char *path) {
    for (const char *const *ending = product_endings; *ending; ending++) {
        if (g_str_has_suffix(path, *ending)) {
            return true;
        }
    }
    return false;
}

/* A file behind a link is as private as the link's target, and all outside the project is private. */
static bool is_private(const Walk *self, const char *path, bool is_linked) {
    g_autofree char *real = is_linked ? realpath(path, NULL) : NULL;
    const char *target = real ? path_below(real, self->root) : NULL;
    return ignored_files_hold(self->ignored, path_below(path, self->root)) ||
           (is_linked && (!target || target[0] == '.' || strstr(target, "/.") ||
                          ignored_files_hold(self->ignored, target)));
}

static WalkStep visit_entry(const char *path, const struct stat *entry, void *data) {
    Walk *self = data;
    struct stat status = *entry;
    bool is_link = S_ISLNK(entry->st_mode);
    if ((is_link && stat(path, &status) != 0) ||
        (S_ISDIR(status.st_mode) ? is_made_by_tool(path) : !S_ISREG(status.st_mode) || is_product(path))) {
        return WALK_PAST;
    }
    const char *name = path_below(path, self->root);
    bool is_ignored = is_private(self, path, is_link || self->link_depth > 0);
    if (is_ignored && !self->with_ignored) {
        return WALK_PAST;
    }
    if (!S_ISDIR(status.st_mode)) {
        return self->visit(name, &status, is_ignored, self->data) ? WALK_ON : WALK_STOP;
    }
    bool goes_on = true;
    if (is_link && self->link_depth < LINK_DEPTH_LIMIT) {
        self->link_depth++;
        goes_on = walk_tree(path, visit_entry, self);
        self->link_depth--;
    }
    return goes_on ? WALK_ON : WALK_STOP;
}

bool project_files_visit(const char *root, bool with_ignored, ProjectFileVisitor visit, void *data) {
    g_autoptr(IgnoredFiles) ignored = ignored_files_new(root);
    return walk_tree(root, visit_entry, &(Walk){root, ignored, with_ignored, visit, data});
}
