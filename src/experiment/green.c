/* The record is a folder in the store. `run.json` names the commit and what was installed, `passed` lists the
 * tests, and `files/` holds each uncommitted file under its hash. Without git there is no commit to start
 * from, so it holds the code that the runner saw. A file that git ignores is never kept. */
#include "experiment/green.h"

#include <string.h>
#include <unistd.h>

#include "base/files.h"
#include "git/git.h"
#include "git/ignored.h"
#include "git/log.h"

/* Past this much uncommitted text, the state is not kept, and a red run starts from the commits. */
enum { KEPT_BYTES = 64 << 20 };

static const char *const lock_names[] = {
    "Cargo.lock",  "Pipfile.lock", "bun.lock",        "conan.lock",        "constraints.txt",
    "go.sum",      "pdm.lock",     "gradle.lockfile", "package-lock.json", "npm-shrinkwrap.json",
    "poetry.lock", "pixi.lock",    "pnpm-lock.yaml",  "pylock.toml",       "uv.lock",
    "yarn.lock",   "vcpkg.json",   "conda-lock.yml",  "environment.yml",   NULL};

bool is_lock_file(const char *path) {
    g_autofree char *name = g_path_get_basename(path);
    return g_strv_contains(lock_names, name) || g_pattern_match_simple("*requirements*.txt", path);
}

json_t *green_lock_files(const char *root) {
    json_t *hashes = json_object();
    g_autoptr(GDir) folder = g_dir_open(root, 0, NULL);
    for (const char *name; folder && (name = g_dir_read_name(folder));) {
        g_autoptr(GBytes) contents = is_lock_file(name) ? file_state_read(root, name).contents : NULL;
        if (contents) {
            g_autofree char *hash = g_compute_checksum_for_bytes(G_CHECKSUM_SHA256, contents);
            json_object_set_new(hashes, name, json_string(hash));
        }
    }
    return hashes;
}

json_t *green_packages(const Session *session) {
    json_t *versions = json_object();
    const GArray *dependencies = session->job.catalog->dependencies;
    for (guint i = 0; i < dependencies->len; i++) {
        const Dependency *dependency = &g_array_index(dependencies, Dependency, i);
        if (dependency->version && *dependency->version) {
            json_object_set_new(versions, dependency->name, json_text(dependency->version));
        }
    }
    return versions;
}

static char *green_folder(const Session *session) {
    return g_build_filename(session->store->path, "green", NULL);
}

static Snapshot *files_to_keep(const Session *session, const char *commit, GError **error) {
    const char *root = session->job.options->root;
    if (commit) {
        return snapshot_of_commit(root, commit, error);
    }
    Snapshot *code = snapshot_new();
    g_autoptr(IgnoredFiles) ignored = ignored_files_new(root);
    const GPtrArray *files = session->job.catalog->files;
    for (guint i = 0; i < files->len; i++) {
        const CatalogFile *file = files->pdata[i];
        if ((file->lines->len || file->role == ROLE_TEST) && !ignored_files_hold(ignored, file->path)) {
            snapshot_set(code, file->path, (FileState){0});
        }
    }
    return code;
}

/* Returns an object from each path to [hash, is executable], or to null for a deleted file. */
static json_t *keep_files(const char *root, Snapshot *paths, const char *folder, GHashTable *kept) {
    g_autoptr(json_t) files = json_object();
    size_t total = 0;
    SNAPSHOT_EACH(node, paths) {
        FileState now = file_state_read(root, snapshot_path(node));
        g_autoptr(GBytes) contents = now.contents;
        char *hash = contents ? g_compute_checksum_for_bytes(G_CHECKSUM_SHA256, contents) : NULL;
        json_object_set_new(files, snapshot_path(node),
                            hash ? json_pack("[s b]", hash, now.is_executable) : json_null());
        if (hash) {
            g_autofree char *copy = g_build_filename(folder, hash, NULL);
            g_hash_table_add(kept, hash);
            size_t size;
            const char *data = g_bytes_get_data(contents, &size);
            total += size;
            if (total > KEPT_BYTES ||
                (access(copy, F_OK) != 0 &&
                 !g_file_set_contents_full(copy, data, (gssize)size,
                                           G_FILE_SET_CONTENTS_CONSISTENT | G_FILE_SET_CONTENTS_ONLY_EXISTING,
                                           0600, NULL))) {
                return NULL;
            }
        }
    }
    return g_steal_pointer(&files);
}

static void remove_others(const char *folder, GHashTable *kept) {
    g_autoptr(GDir) entries = g_dir_open(folder, 0, NULL);
    for (const char *name; entries && (name = g_dir_read_name(entries));) {
        g_autofree char *path = g_build_filename(folder, name, NULL);
        if (!g_hash_table_contains(kept, name)) {
            unlink(path);
        }
    }
}

bool green_remember(const Session *session, const Spectrum *spectrum, GError **error) {
    const char *root = session->job.options->root;
    g_autofree char *folder = green_folder(session);
    g_autofree char *copies = g_build_filename(folder, "files", NULL);
    g_autofree char *record_path = g_build_filename(folder, "run.json", NULL);
    g_autofree char *names_path = g_build_filename(folder, "passed", NULL);
    g_autofree char *commit = git_tracks(root) ? git_commit(root, "HEAD") : NULL;
    g_autoptr(Snapshot) paths = files_to_keep(session, commit, error);
    if (!paths || !make_folder(copies, error)) {
        return false;
    }
    /* The record goes first and comes back last, so a kill never leaves parts of two runs. */
    unlink(record_path);
    unlink(names_path);
    g_autoptr(GHashTable) kept = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(json_t) record = json_pack("{ss? sI so? so so}", "commit", commit, "time",
                                         (json_int_t)(g_get_real_time() / G_USEC_PER_SEC), "files",
                                         keep_files(root, paths, copies, kept), "packages",
                                         green_packages(session), "locks", green_lock_files(root));
    remove_others(copies, kept);
    g_autoptr(GString) names = g_string_new(NULL);
    for (uint32_t i = 0; i < spectrum->test_count; i++) {
        g_string_append_len(names, spectrum->tests[i].name, (gssize)strlen(spectrum->tests[i].name) + 1);
    }
    g_autofree char *text = json_dumps(record, JSON_COMPACT);
    return g_file_set_contents(names_path, names->str, (gssize)names->len, error) &&
           g_file_set_contents(record_path, text, -1, error);
}

GreenRun *green_recall(const Session *session) {
    g_autoptr(GreenRun) self = g_new(GreenRun, 1);
    *self = (GreenRun){.folder = green_folder(session),
                       .root = session->job.options->root,
                       .passed = g_hash_table_new(g_str_hash, g_str_equal)};
    g_autofree char *record_path = g_build_filename(self->folder, "run.json", NULL);
    g_autofree char *names_path = g_build_filename(self->folder, "passed", NULL);
    self->record = json_load_file(record_path, 0, NULL);
    size_t size;
    if (!self->record || !g_file_get_contents(names_path, &self->passed_names, &size, NULL)) {
        return NULL;
    }
    for (char *name = self->passed_names; name < self->passed_names + size; name += strlen(name) + 1) {
        g_hash_table_add(self->passed, name);
    }
    self->commit = json_string_value(json_object_get(self->record, "commit"));
    self->packages = json_object_get(self->record, "packages");
    self->locks = json_object_get(self->record, "locks");
    g_autoptr(GDateTime) time =
        g_date_time_new_from_unix_local(json_integer_value(json_object_get(self->record, "time")));
    bool is_hash = !self->commit || !self->commit[strspn(self->commit, "0123456789abcdef")];
    self->date = time && is_hash ? g_date_time_format(time, "%F %H:%M") : NULL;
    return self->date ? g_steal_pointer(&self) : NULL;
}

void green_free(GreenRun *self) {
    g_hash_table_unref(self->passed);
    g_free(self->passed_names);
    json_decref(self->record);
    g_free(self->folder);
    g_free(self->date);
    g_free(self);
}

bool green_passed(const GreenRun *self, const char *test) {
    return g_hash_table_contains(self->passed, test);
}

/* A store may have been unpacked from anywhere, so what it names must lie in the project. */
static bool is_project_path(const char *root, const char *path) {
    g_autofree char *absolute = g_canonicalize_filename(path, root);
    return g_strcmp0(path_below(absolute, root), path) == 0;
}

Snapshot *green_snapshot(const GreenRun *self) {
    json_t *files = json_object_get(self->record, "files");
    g_autoptr(Snapshot) snapshot = !json_is_object(files) ? NULL
                                   : self->commit         ? snapshot_of_commit(self->root, self->commit, NULL)
                                                          : snapshot_new();
    if (!snapshot) {
        return NULL;
    }
    g_autofree char *copies = g_build_filename(self->folder, "files", NULL);
    g_autoptr(IgnoredFiles) ignored = ignored_files_new(self->root);
    const char *path;
    json_t *entry;
    json_object_foreach(files, path, entry) {
        const char *hash = json_string_value(json_array_get(entry, 0));
        g_autoptr(GBytes) contents =
            hash && !strchr(hash, '/') ? file_state_read(copies, hash).contents : NULL;
        if ((hash && !contents) || !is_project_path(self->root, path)) {
            return NULL;
        }
        if (!ignored_files_hold(ignored, path)) {
            snapshot_set_if_changed(snapshot, self->root, path,
                                    (FileState){contents, json_is_true(json_array_get(entry, 1))});
        }
    }
    return g_steal_pointer(&snapshot);
}
