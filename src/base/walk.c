/* Lists files by a shell pattern, or by going down through folders. */
#include "base/walk.h"

#include "base/strings.h"

#include <glob.h>
#include <string.h>

GPtrArray *files_matching(const char *folder, const char *pattern) {
    g_autoptr(GString) whole = g_string_new(NULL);
    if (!g_path_is_absolute(pattern)) {
        for (const char *at = folder; *at; at++) {
            g_string_append_printf(whole, "%s%c", strchr("\\*?[{", *at) ? "\\" : "", *at);
        }
        g_string_append_c(whole, '/');
    }
    g_string_append(whole, pattern);
    GPtrArray *paths = g_ptr_array_new_with_free_func(g_free);
    glob_t found;
    if (glob(whole->str, GLOB_BRACE | GLOB_NOSORT, NULL, &found) == 0) {
        for (size_t i = 0; i < found.gl_pathc; i++) {
            g_ptr_array_add(paths, g_canonicalize_filename(found.gl_pathv[i], "/"));
        }
        globfree(&found);
    }
    sort_strings(paths);
    return paths;
}

bool walk_tree(const char *folder, WalkVisitor visit, void *data) {
    g_autoptr(GDir) entries = g_dir_open(folder, 0, NULL);
    for (const char *name; entries && (name = g_dir_read_name(entries));) {
        g_autofree char *path = g_build_filename(folder, name, NULL);
        struct stat file;
        WalkStep step = lstat(path, &file) == 0 ? visit(path, &file, data) : WALK_PAST;
        if (step == WALK_STOP ||
            (step == WALK_ON && S_ISDIR(file.st_mode) && !walk_tree(path, visit, data))) {
            return false;
        }
    }
    return true;
}

static WalkStep add_visible_file(const char *path, const struct stat *file, void *paths) {
    if (strrchr(path, '/')[1] == '.') {
        return WALK_PAST;
    }
    if (S_ISREG(file->st_mode) || g_file_test(path, G_FILE_TEST_IS_REGULAR)) {
        g_ptr_array_add(paths, g_strdup(path));
    }
    return WALK_ON;
}

void list_visible_files(const char *folder, GPtrArray *paths) {
    walk_tree(folder, add_visible_file, paths);
}
