/* The walk never enters a package, so it is short even in a large project. */
#include "runners/python/sources.h"

#include "base/files.h"
#include "base/strings.h"

enum { DEPTH_LIMIT = 5 };

static const char *const not_sources[] = {"build",        "dist",        "doc",   "docs",
                                          "examples",     "test",        "tests", "site-packages",
                                          "node_modules", "__pycache__", NULL};
static const char *const renamed[] = {"src", "lib", "source", "python", NULL};

static void add(GString *list, const char *name, const char *path) {
    g_string_append_printf(list, "%s%c%s%c", name, '\0', path, '\0');
}

static GPtrArray *names_in(const char *folder) {
    GPtrArray *names = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GDir) entries = g_dir_open(folder, 0, NULL);
    for (const char *name; entries && (name = g_dir_read_name(entries));) {
        /* The name of a package has no dot. */
        if (g_str_has_suffix(name, ".py") || (!strchr(name, '.') && !g_strv_contains(not_sources, name))) {
            g_ptr_array_add(names, g_strdup(name));
        }
    }
    sort_strings(names);
    return names;
}

/* Adds what `folder` holds to the list, and the folders in it that are no packages to `deeper`. */
static void list_folder(const char *folder, GString *list, GPtrArray *deeper) {
    g_autoptr(GPtrArray) names = names_in(folder);
    for (unsigned i = 0; i < names->len; i++) {
        const char *name = names->pdata[i];
        g_autofree char *path = g_build_filename(folder, name, NULL);
        if (g_str_has_suffix(name, ".py")) {
            add(list, name, path);
        } else if (g_file_test(path, G_FILE_TEST_IS_DIR) && !folder_holds(path, "pyvenv.cfg") &&
                   !folder_holds(path, "conda-meta")) {
            add(list, name, path); /* a namespace package needs no __init__.py */
            bool is_package = folder_holds(path, "__init__.py");
            if (is_package && g_strv_contains(renamed, name)) {
                add(list, "*", path);
            }
            if (!is_package || g_strv_contains(renamed, name)) {
                g_ptr_array_add(deeper, g_steal_pointer(&path));
            }
        }
    }
}

GString *python_list_sources(const char *root) {
    GString *list = g_string_new(NULL);
    g_autoptr(GPtrArray) folders = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_add(folders, g_strdup(root));
    for (unsigned depth = 0, next = 0; depth < DEPTH_LIMIT; depth++) {
        for (unsigned end = folders->len; next < end; next++) {
            list_folder(folders->pdata[next], list, folders);
        }
    }
    return list;
}
