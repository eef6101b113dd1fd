/* The paths are sought in the build scripts at the top of the project, and in the user's commands. */
#include "runners/native/build/siblings.h"

#include "base/files.h"
#include "base/walk.h"
#include "runners/mirror.h"
#include "runners/native/cases/pattern.h"

#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static void find_in(const char *text, const char *root, GPtrArray *found) {
    g_autoptr(GMatchInfo) match = NULL;
    const GRegex *path = pattern_compiled("(?<![\\w./])(?:-[IL]|(?<=[)}])/)?((\\.\\./)+\\w[\\w.+-]*)");
    for (g_regex_match(path, text, 0, &match); g_match_info_matches(match); g_match_info_next(match, NULL)) {
        g_autofree char *spelt = g_match_info_fetch(match, 1);
        g_autofree char *goal = g_canonicalize_filename(spelt, root);
        if (access(goal, R_OK) == 0 && strrchr(goal, '/') != goal && !g_str_equal(goal, root) &&
            !path_below(root, goal) && !is_outside_sources(goal) &&
            !g_ptr_array_find_with_equal_func(found, spelt, g_str_equal, NULL)) {
            g_ptr_array_add(found, g_steal_pointer(&spelt));
        }
    }
}

GPtrArray *siblings_find(const RunOptions *options) {
    GPtrArray *found = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) scripts =
        files_matching(options->root, "{CMakeLists.txt,meson.build,GNUmakefile,[Mm]akefile,*.mk}");
    for (unsigned i = 0; i < scripts->len; i++) {
        g_autofree char *text = NULL;
        find_in(g_file_get_contents(scripts->pdata[i], &text, NULL, NULL) ? text : "", options->root, found);
    }
    find_in(options->build ? options->build : "", options->root, found);
    find_in(options->configure ? options->configure : "", options->root, found);
    for (char **word = options->command; word && *word; word++) {
        find_in(*word, options->root, found);
    }
    return found;
}

char *siblings_place_of_root(const GPtrArray *siblings, const char *root) {
    size_t levels = 0;
    for (unsigned i = 0; i < siblings->len; i++) {
        levels = MAX(levels, strspn(siblings->pdata[i], "./") / strlen("../"));
    }
    const char *start = root + strlen(root);
    while (levels > 0 && start > root) {
        levels -= *--start == '/';
    }
    return g_strdup(start);
}

static bool copy_if_changed(const char *from, const char *to, bool *has_changed, GError **error) {
    g_autofree char *text = NULL;
    g_autofree char *old = NULL;
    size_t size, old_size;
    struct stat file;
    if (stat(from, &file) != 0 || !S_ISREG(file.st_mode) || !g_file_get_contents(from, &text, &size, NULL) ||
        (g_file_get_contents(to, &old, &old_size, NULL) && size == old_size &&
         memcmp(text, old, size) == 0)) {
        return true;
    }
    *has_changed = true;
    return g_file_set_contents_full(to, text, (gssize)size, G_FILE_SET_CONTENTS_CONSISTENT,
                                    (int)file.st_mode & 0777, error);
}

bool siblings_copy(const GPtrArray *siblings, const char *root, const char *copy, bool *has_changed,
                   GError **error) {
    bool ok = true;
    for (unsigned i = 0; ok && i < siblings->len; i++) {
        g_autofree char *from = g_canonicalize_filename(siblings->pdata[i], root);
        g_autofree char *to = g_canonicalize_filename(siblings->pdata[i], copy);
        g_autoptr(GPtrArray) written = g_ptr_array_new_with_free_func(g_free);
        MirrorChanges changes = {written};
        ok = g_file_test(from, G_FILE_TEST_IS_DIR) ? mirror_update_noting(from, to, NULL, &changes, error)
                                                   : copy_if_changed(from, to, has_changed, error);
        *has_changed |= written->len > 0 || changes.has_removed;
    }
    return ok;
}
