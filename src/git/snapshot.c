/* git names the files that may differ, going by their times. Their bytes decide. */
#include "git/snapshot.h"

#include <string.h>
#include <sys/stat.h>

#include "base/files.h"
#include "git/git.h"
#include "git/ignored.h"
#include "git/log.h"

FileState file_state_read(const char *root, const char *path) {
    g_autofree char *absolute = g_build_filename(root, path, NULL);
    struct stat status;
    char *text;
    size_t size;
    if (lstat(absolute, &status) != 0 || !S_ISREG(status.st_mode) ||
        !g_file_get_contents(absolute, &text, &size, NULL)) {
        return (FileState){0};
    }
    return (FileState){g_bytes_new_take(text, size), status.st_mode & S_IXUSR};
}

bool file_state_equal(FileState self, FileState other) {
    return self.contents && other.contents
               ? self.is_executable == other.is_executable && g_bytes_equal(self.contents, other.contents)
               : self.contents == other.contents;
}

static void file_state_free(void *state) {
    g_bytes_unref(((FileState *)state)->contents);
    g_free(state);
}

static int compare_paths(const void *left, const void *right, void *data G_GNUC_UNUSED) {
    return strcmp(left, right);
}

Snapshot *snapshot_new(void) {
    return g_tree_new_full(compare_paths, NULL, g_free, file_state_free);
}

void snapshot_set(Snapshot *self, const char *path, FileState state) {
    state.contents = state.contents ? g_bytes_ref(state.contents) : NULL;
    g_tree_replace(self, g_strdup(path), g_memdup2(&state, sizeof state));
}

void snapshot_set_if_changed(Snapshot *self, const char *root, const char *path, FileState state) {
    FileState now = file_state_read(root, path);
    if (file_state_equal(state, now)) {
        g_tree_remove(self, path);
    } else {
        snapshot_set(self, path, state);
    }
    g_bytes_unref(now.contents);
}

/* One repository: the project's, or a submodule. */
typedef struct {
    Snapshot *snapshot;
    const char *folder;
    const char *prefix; /* from the project's root, with its last slash */
    const char *commit;
} Reading;

static bool read_repository(const Reading *self, GError **error);

static bool holds(GBytes *bytes, const char *text, size_t length) {
    return g_bytes_get_size(bytes) &&
           memmem(g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes), text, length);
}

static bool has_hash(GBytes *contents, const char *hash) {
    enum { SHA1_DIGITS = 40 };
    g_autoptr(GChecksum) sum =
        g_checksum_new(strlen(hash) == SHA1_DIGITS ? G_CHECKSUM_SHA1 : G_CHECKSUM_SHA256);
    g_autofree char *head = g_strdup_printf("blob %zu", g_bytes_get_size(contents));
    g_checksum_update(sum, (const guchar *)head, (gssize)strlen(head) + 1);
    g_checksum_update(sum, g_bytes_get_data(contents, NULL), (gssize)g_bytes_get_size(contents));
    return g_str_equal(g_checksum_get_string(sum), hash);
}

/* A checkout may change line endings, so git is asked how it would write a file that now has other ones. */
static GBytes *as_checked_out(const Reading *self, const GitChange *change, GBytes *stored, GBytes *now) {
    if (now && holds(now, "\r\n", 2) && !holds(now, "", 1) && !holds(stored, "\r\n", 2)) {
        g_autofree char *name = g_strdup_printf("%s:./%s", self->commit, change->path);
        GString *text =
            git_run(self->folder, (const char *[]){"cat-file", "--filters", name, NULL}, NULL, NULL);
        if (text) {
            return g_string_free_to_bytes(text);
        }
    }
    return g_bytes_ref(stored);
}

/* Git LFS commits a short pointer in place of a large file. */
static bool is_pointer(GBytes *stored) {
    enum { LONGEST_POINTER = 1024 };
    static const char mark[] = "\noid sha256:";
    return g_bytes_get_size(stored) < LONGEST_POINTER && holds(stored, mark, sizeof mark - 1);
}

static void set_old_file(const Reading *self, const GitChange *change, GBytes *stored) {
    FileState now = file_state_read(self->folder, change->path);
    FileState old = {as_checked_out(self, change, stored, now.contents),
                     change->old_mode == GIT_MODE_PROGRAM};
    /* On a file system without modes, every file looks executable, and git knows better. */
    if (now.contents && change->old_mode == change->new_mode) {
        old.is_executable = now.is_executable;
    }
    if (!file_state_equal(old, now) && !is_pointer(stored)) {
        g_autofree char *path = g_strconcat(self->prefix, change->path, NULL);
        snapshot_set(self->snapshot, path, old);
    }
    g_bytes_unref(old.contents);
    g_bytes_unref(now.contents);
}

static void set_absent(const Reading *self, const char *path) {
    g_autofree char *absolute = g_build_filename(self->folder, path, NULL);
    if (g_file_test(absolute, G_FILE_TEST_IS_REGULAR) && !g_file_test(absolute, G_FILE_TEST_IS_SYMLINK)) {
        g_autofree char *whole = g_strconcat(self->prefix, path, NULL);
        snapshot_set(self->snapshot, whole, (FileState){0});
    }
}

/* A submodule that lacks the commit, being shallow or not checked out, stays as it is. */
static void read_submodule(const Reading *self, const GitChange *change) {
    g_autofree char *folder = g_build_filename(self->folder, change->path, NULL);
    g_autofree char *prefix = g_strconcat(self->prefix, change->path, "/", NULL);
    if (folder_holds(folder, ".git")) {
        read_repository(&(Reading){self->snapshot, folder, prefix, change->old_blob}, NULL);
    }
}

static bool is_unchanged(const Reading *self, const GitChange *change) {
    g_autoptr(GBytes) now = file_state_read(self->folder, change->path).contents;
    return now && change->old_mode == change->new_mode && has_hash(now, change->old_blob);
}

/* Many projects do not have git ignore all that their tools make. */
static bool is_tool_folder(const char *folder) {
    static const char *const names[] = {"__pycache__", "node_modules", "CMakeFiles", ".gradle", ".hypothesis",
                                        ".tox",        ".deps",        ".libs",      NULL};
    static const char *const marks[] = {"pyvenv.cfg", "CACHEDIR.TAG", "CMakeCache.txt", "meson-info",
                                        "conda-meta", "maven-status", "classes/java",   NULL};
    g_autofree char *name = g_path_get_basename(folder);
    bool is_made = g_strv_contains(names, name) || g_str_has_suffix(name, ".egg-info");
    for (const char *const *mark = marks; *mark && !is_made; mark++) {
        is_made = folder_holds(folder, *mark);
    }
    return is_made;
}

static bool is_made_by_tool(const char *root, const char *path, GHashTable *tool_folders) {
    for (const char *slash = path; (slash = strchr(slash, '/')); slash++) {
        g_autofree char *folder = g_strdup_printf("%s/%.*s", root, (int)(slash - path), path);
        void *known;
        if (!g_hash_table_lookup_extended(tool_folders, folder, NULL, &known)) {
            known = GINT_TO_POINTER(is_tool_folder(folder));
            g_hash_table_insert(tool_folders, g_steal_pointer(&folder), known);
        }
        if (known) {
            return true;
        }
    }
    static const char *const endings[] = {".o",   ".a",     ".so",   ".lo",   ".la", ".d",
                                          ".pyc", ".class", ".gcda", ".gcno", NULL};
    const char *ending = strrchr(path, '.');
    return ending && g_strv_contains(endings, ending);
}

/* No one edits a file this large by hand, and no experiment should hold it in memory. */
static bool is_program_or_huge(const char *root, const char *path) {
    enum { LARGEST = 4 << 20 };
    g_autofree char *absolute = g_build_filename(root, path, NULL);
    struct stat status;
    if (lstat(absolute, &status) != 0 || status.st_size > LARGEST) {
        return true;
    }
    g_autoptr(GBytes) contents = status.st_mode & S_IXUSR ? file_state_read(root, path).contents : NULL;
    return contents && holds(contents, "", 1);
}

static bool read_untracked(const Reading *self, GError **error) {
    g_autoptr(GString) list =
        git_run(self->folder, (const char *[]){"ls-files", "-z", "--others", "--exclude-standard", NULL},
                NULL, error);
    g_autoptr(GHashTable) tool_folders = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (const char *path = list ? list->str : ""; *path; path += strlen(path) + 1) {
        /* A hidden file such as .env may hold keys, and only lack its line in .gitignore. */
        bool is_hidden = *path == '.' || strstr(path, "/.");
        if (!is_hidden && !is_made_by_tool(self->folder, path, tool_folders) &&
            !is_program_or_huge(self->folder, path)) {
            set_absent(self, path);
        }
    }
    return list != NULL;
}

static bool read_repository(const Reading *self, GError **error) {
    g_autoptr(GitLog) log = git_changes_since(self->folder, self->commit, error);
    if (!log || !read_untracked(self, error)) {
        return false;
    }
    g_autoptr(IgnoredFiles) ignored = ignored_files_new(self->folder);
    g_autoptr(GPtrArray) wanted = g_ptr_array_new();
    g_autoptr(GPtrArray) hashes = g_ptr_array_new();
    for (guint i = 0; i < log->changes->len; i++) {
        GitChange *change = &g_array_index(log->changes, GitChange, i);
        if (change->old_mode == GIT_MODE_SUBMODULE) {
            read_submodule(self, change);
        } else if (change->old_mode == 0) {
            set_absent(self, change->path);
        } else if (S_ISREG(change->old_mode) && !S_ISLNK(change->new_mode) &&
                   (change->new_mode || !ignored_files_hold(ignored, change->path))) {
            g_autofree char *path = g_strconcat(self->prefix, change->path, NULL);
            g_tree_remove(self->snapshot, path); /* it may have been tracked then, and be untracked now */
            if (!is_unchanged(self, change)) {
                g_ptr_array_add(wanted, change);
                g_ptr_array_add(hashes, (char *)change->old_blob);
            }
        }
    }
    g_autoptr(GPtrArray) blobs = git_blobs(self->folder, hashes);
    for (guint i = 0; i < wanted->len; i++) {
        const GitChange *change = wanted->pdata[i];
        if (!blobs->pdata[i]) {
            return fail(error, "git cannot give %s as it was at %.7s", change->path, self->commit);
        }
        set_old_file(self, change, blobs->pdata[i]);
    }
    return true;
}

Snapshot *snapshot_of_commit(const char *root, const char *commit, GError **error) {
    g_autoptr(Snapshot) self = snapshot_new();
    return read_repository(&(Reading){self, root, "", commit}, error) ? g_steal_pointer(&self) : NULL;
}
