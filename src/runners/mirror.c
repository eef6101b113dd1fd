/* A list in the copy notes each file's size and times when it was copied: "STAMP PATH", each ending in NUL.
 */
#include "runners/mirror.h"

#include "base/files.h"
#include "base/process.h"
#include "base/walk.h"
#include "store/store_folder.h"

#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/sendfile.h>
#include <unistd.h>

typedef struct {
    const char *root, *copy;
    const char *folder, *place; /* the folder that is being walked, and its path from the root */
    unsigned depth;             /* of the links that led to it */
    MirrorChanges *changes;
    GHashTable *earlier;  /* the stamp of each path that has not been met again */
    GHashTable *replaced; /* the paths that the variant sets */
    bool is_first;
    GString *list;
    GError **error;
    bool (*is_left_out)(const char *path);
} Mirror;

static bool is_built(int file, const char *path) {
    char magic[4] = {0};
    return (pread(file, magic, sizeof magic, 0) > 0 &&
            (!memcmp(magic, "\177ELF", 4) || !memcmp(magic, "!<ar", 4))) ||
           g_str_has_suffix(path, ".lo") || g_str_has_suffix(path, ".la") || g_str_has_suffix(path, ".gch");
}

bool is_built_file(const char *path) {
    int file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    bool built = file >= 0 && is_built(file, path);
    if (file >= 0) {
        close(file);
    }
    return built;
}

bool is_outside_sources(const char *folder) {
    static const char *const names[] = {".git",        STORE_NAME,    ".tox", ".nox",
                                        ".mypy_cache", ".ruff_cache", NULL};
    return g_strv_contains(names, strrchr(folder, '/') + 1) || folder_holds(folder, "meson-private") ||
           folder_holds(folder, "pyvenv.cfg") || folder_holds(folder, "conda-meta") ||
           (folder_holds(folder, "CMakeCache.txt") && !folder_holds(folder, "CMakeLists.txt"));
}

/* At first a file keeps its time, lest generated files look stale. Later it must look newer than its
 * products, even if the user went back to an older version. */
static bool copy_file(const Mirror *self, const char *from, const char *to, const struct stat *about) {
    int source = open(from, O_RDONLY | O_CLOEXEC);
    if (source < 0) {
        return true; /* the user's own build could not read it either */
    }
    bool built = is_built(source, from);
    int target = open(to, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, (about->st_mode & 0777) | S_IWUSR);
    ssize_t sent = target;
    while (sent >= 0 && (sent = sendfile(target, source, NULL, 1 << 30)) > 0) {
    }
    struct timespec time = built ? (struct timespec){1} : about->st_mtim;
    bool ok = sent == 0 || fail_errno(self->error, to, "write");
    if (ok && (built || self->is_first)) {
        futimens(target, (struct timespec[]){time, time});
    }
    close(source);
    if (target >= 0) {
        close(target);
    }
    return ok;
}

/* A link into the project leads into the copy; any other still leads where it did. */
static bool copy_link(const Mirror *self, const char *from, const char *to) {
    g_autofree char *spelt = g_file_read_link(from, NULL);
    g_autofree char *folder = g_path_get_dirname(from);
    g_autofree char *plain = g_canonicalize_filename(spelt ? spelt : "", folder);
    g_autofree char *real = realpath(from, NULL);
    const char *goal = real && !path_below(plain, self->root) ? real : plain;
    const char *inside = g_str_equal(goal, self->root) ? "" : path_below(goal, self->root);
    g_autofree char *target = inside ? g_build_filename(self->copy, inside, NULL) : g_strdup(goal);
    return symlink(target, to) == 0 || fail_errno(self->error, to, "write");
}

/* Where a link leads, if that is to be copied: anything outside the project that a build could overwrite, but
 * for the system's own files, packages and what holds the project. */
static char *outside_goal(const Mirror *self, const char *link, struct stat *file) {
    enum { MOST_LINKS = 4 };
    g_autofree char *real = realpath(link, NULL);
    struct stat goal;
    bool is_outside =
        real && stat(real, &goal) == 0 && (S_ISDIR(goal.st_mode) || S_ISREG(goal.st_mode)) &&
        !path_below(real, self->root) && !g_str_equal(real, self->root) && real[1] &&
        !path_below(self->root, real) && !path_below(link, real) && self->depth < MOST_LINKS &&
        !g_regex_match_simple("^/(usr|opt|etc|bin|lib\\w*|nix|proc|sys|dev)(/|$)|/node_modules(/|$)", real,
                              G_REGEX_RAW, 0) &&
        !g_str_has_suffix(link, "/node_modules") && !g_str_has_suffix(link, "/" STORE_NAME);
    *file = is_outside ? goal : *file;
    return is_outside ? g_steal_pointer(&real) : NULL;
}

/* A private folder's files may rely on it to keep other users out. */
static bool copy_folder(const Mirror *self, const char *to, const struct stat *about) {
    return make_folder(to, self->error) &&
           (chmod(to, (about->st_mode & 0777) | S_IRWXU) == 0 || fail_errno(self->error, to, "write"));
}

static bool is_real_folder(const char *path) {
    struct stat file;
    return lstat(path, &file) == 0 && S_ISDIR(file.st_mode);
}

static void note_change(const Mirror *self, const char *name, bool is_new) {
    self->changes->has_added |= is_new;
    if (self->changes->written) {
        g_ptr_array_add(self->changes->written, g_strdup(name));
    }
}

static WalkStep update(const char *path, const struct stat *found, void *data) {
    Mirror *self = data;
    struct stat file = *found;
    g_autofree char *goal = S_ISLNK(file.st_mode) ? outside_goal(self, path, &file) : NULL;
    bool is_folder = S_ISDIR(file.st_mode);
    g_autofree char *name = g_build_filename(self->place, path_below(path, self->folder), NULL);
    if ((is_folder ? is_outside_sources(path) : !S_ISREG(file.st_mode) && !S_ISLNK(file.st_mode)) ||
        g_str_equal(name, STORE_NAME) || g_hash_table_contains(self->replaced, name) ||
        (self->is_left_out && self->is_left_out(path))) {
        return WALK_PAST;
    }
    g_autofree char *to = g_build_filename(self->copy, name, NULL);
    g_autofree char *stamp = is_folder ? g_strdup("folder")
                                       : g_strdup_printf("%jd.%ld.%jd", (intmax_t)file.st_ctim.tv_sec,
                                                         file.st_ctim.tv_nsec, (intmax_t)file.st_size);
    const char *before = g_hash_table_lookup(self->earlier, name);
    bool is_current =
        is_folder ? is_real_folder(to) : g_strcmp0(before, stamp) == 0 && lstat(to, &(struct stat){0}) == 0;
    if (!is_current && !is_folder) {
        note_change(self, name, !before || g_str_equal(before, "absent"));
    }
    g_hash_table_remove(self->earlier, name);
    g_string_append_printf(self->list, "%s %s%c", stamp, name, '\0');
    bool ok = is_current || (!process_interrupted(self->error) && remove_tree(to, self->error) &&
                             (is_folder               ? copy_folder(self, to, &file)
                              : S_ISLNK(file.st_mode) ? copy_link(self, path, to)
                                                      : copy_file(self, path, to, &file)));
    if (ok && goal && is_folder) {
        Mirror within = *self;
        within.folder = goal;
        within.place = name;
        within.depth++;
        ok = walk_tree(goal, update, &within);
    }
    return ok ? WALK_ON : WALK_STOP;
}

/* A folder above the path may have become a link, which could lead out of the copy. */
static bool remove_stale(const Mirror *self, const char *name) {
    g_autofree char *path = g_build_filename(self->copy, name, NULL);
    g_autofree char *folder = g_path_get_dirname(path);
    g_autofree char *real = realpath(folder, NULL);
    return g_strcmp0(real, folder) != 0 || remove_tree(path, self->error);
}

/* No folder above the file may be a link, through which the write would reach the user's own files. */
static bool write_variant_file(const Mirror *self, const VariantFile *file) {
    g_autofree char *path = g_canonicalize_filename(file->path, self->copy);
    g_autofree char *folder = g_path_get_dirname(path);
    for (char *end = folder + strlen(self->copy); end; end = *end ? strchrnul(end + 1, '/') : NULL) {
        g_autofree char *above = g_strndup(folder, end - folder);
        if (!path_below(path, self->copy) || g_file_test(above, G_FILE_TEST_IS_SYMLINK)) {
            return fail_at(self->error, file->path, 0,
                           "it lies behind a link, so it cannot be changed in a copy");
        }
    }
    size_t size = 0;
    const char *bytes = file->contents ? g_bytes_get_data(file->contents, &size) : NULL;
    return remove_tree(path, self->error) &&
           (!file->contents ||
            (make_folder(folder, self->error) &&
             g_file_set_contents_full(path, size ? bytes : "", (gssize)size, G_FILE_SET_CONTENTS_NONE,
                                      file->is_executable ? 0777 : 0666, self->error)));
}

/* Its stamp is its hash, so that a file which two variants share is not built again. */
static bool apply(const Mirror *self, const VariantFile *file) {
    g_autofree char *stamp =
        file->contents ? g_compute_checksum_for_bytes(G_CHECKSUM_SHA256, file->contents) : g_strdup("absent");
    const char *before = g_hash_table_lookup(self->earlier, file->path);
    bool is_current = g_strcmp0(before, stamp) == 0;
    if (!is_current && file->contents) {
        note_change(self, file->path, !before || g_str_equal(before, "absent"));
    }
    self->changes->has_removed |= !is_current && !file->contents;
    g_hash_table_remove(self->earlier, file->path);
    g_string_append_printf(self->list, "%s %s%c", stamp, file->path, '\0');
    return is_current || write_variant_file(self, file);
}

/* Before a variant's file is written, the list on disk must say that its copy is unknown. Else a kill would
 * leave the variant in the place of the user's file for good. A later entry overrides an earlier one. */
static bool distrust(const char *list_path, const Variant *variant, GError **error) {
    FILE *list = fopen(list_path, "ae");
    for (unsigned i = 0; list && i < variant->file_count; i++) {
        fprintf(list, "%cunknown %s%c", '\0', variant->files[i].path, '\0');
    }
    return (list && fclose(list) == 0) || fail_errno(error, list_path, "write");
}

/* The list takes its place whole, without waiting for the disk. */
static bool save_list(const char *path, const GString *list, GError **error) {
    g_autofree char *draft = g_strconcat(path, ".new", NULL);
    unlink(draft);
    return g_file_set_contents_full(draft, list->str, (gssize)list->len, G_FILE_SET_CONTENTS_NONE, 0666,
                                    error) &&
           (rename(draft, path) == 0 || fail_errno(error, path, "write"));
}

bool mirror_update(const char *root, const char *copy, const Variant *variant, GError **error) {
    return mirror_update_noting(root, copy, variant, &(MirrorChanges){0}, error);
}

bool mirror_update_without(const char *root, const char *copy, const Variant *variant,
                           bool (*is_left_out)(const char *path), GError **error) {
    return mirror_update_noting(root, copy, variant, &(MirrorChanges){.is_left_out = is_left_out}, error);
}

bool mirror_update_noting(const char *root, const char *copy, const Variant *variant, MirrorChanges *changes,
                          GError **error) {
    g_autofree char *list_path = g_build_filename(copy, ".faultline-copied", NULL);
    g_autofree char *text = NULL;
    size_t size = 0;
    bool is_first = !g_file_get_contents(list_path, &text, &size, NULL);
    g_autoptr(GHashTable) earlier = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t at = 0, length; at < size; at += length + 1) {
        length = strlen(text + at);
        char *space = strchr(text + at, ' ');
        if (space && space[1]) {
            *space = '\0';
            g_hash_table_insert(earlier, space + 1, text + at);
        }
    }
    g_autoptr(GString) list = g_string_new(NULL);
    g_autoptr(GHashTable) replaced = g_hash_table_new(g_str_hash, g_str_equal);
    unsigned variant_count = variant ? variant->file_count : 0;
    for (unsigned i = 0; i < variant_count; i++) {
        g_hash_table_add(replaced, (char *)variant->files[i].path);
    }
    Mirror mirror = {root,    copy,     root,     "",   0,     changes,
                     earlier, replaced, is_first, list, error, changes->is_left_out};
    bool ok = make_folder(copy, error) && walk_tree(root, update, &mirror) &&
              (!variant_count || distrust(list_path, variant, error));
    for (unsigned i = 0; ok && i < variant_count; i++) {
        ok = apply(&mirror, &variant->files[i]);
    }
    GHashTableIter each;
    g_hash_table_iter_init(&each, earlier);
    for (void *name; ok && g_hash_table_iter_next(&each, &name, NULL);) {
        changes->has_removed = true;
        ok = remove_stale(&mirror, name);
    }
    return ok && save_list(list_path, list, error);
}

void mirror_link_surroundings(const char *root, const char *home,
                              bool (*is_needed)(const char *root, const char *above)) {
    for (const char *slash = root; (slash = strchr(slash + 1, '/'));) {
        g_autofree char *above = g_strndup(root, slash - root);
        g_autoptr(GDir) folder = is_needed(root, above) ? g_dir_open(above, 0, NULL) : NULL;
        for (const char *name; folder && (name = g_dir_read_name(folder));) {
            g_autofree char *target = g_build_filename(above, name, NULL);
            g_autofree char *link = g_build_filename(home, target, NULL);
            if (!g_str_equal(name, ".git")) {
                (void)!symlink(target, link); /* it fails for the folder that leads to the copy */
            }
        }
    }
}
