/* Keeps the store's folder. Locks keep two runs apart, and a run takes its place by a rename, so that a kill
 * never leaves half of one. */
#include "store/store_folder.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/file.h>
#include <unistd.h>

#include "base/files.h"
#include "base/process.h"
#include "store/stored_run.h"

#define DRAFT_PREFIX STORE_NAME "-draft-"

enum { RETRY_MICROSECONDS = 50000 };

static int open_lock(const char *folder, const char *name, GError **error) {
    g_autofree char *path = g_build_filename(folder, name, NULL);
    int lock = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0666);
    if (lock < 0) {
        fail_errno(error, path, "create");
    }
    return lock;
}

static bool is_held_elsewhere(int lock) {
    return flock(lock, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK;
}

/* What a store holds, but for `scratch`, in which each run tidies up after itself. */
static const char *const entries[] = {"runs", "last", "next",       "unfinished", "shards", "work",
                                      "log",  "lock", "publishing", "green",      NULL};

/* A store may be a link to another disk. If that folder is no store yet, what it holds is the user's. */
static bool check_linked_folder(const char *path, GError **error) {
    bool is_new_link = g_file_test(path, G_FILE_TEST_IS_SYMLINK) && !folder_holds(path, "in-use");
    for (const char *const *name = entries; is_new_link && *name; name++) {
        if (folder_holds(path, *name)) {
            return fail_at(error, path, 0,
                           "it links to a folder with a '%s' that faultline did not write; link it "
                           "to an empty folder",
                           *name);
        }
    }
    return true;
}

Store *store_open(const char *root, GError **error) {
    g_autoptr(Store) self = g_new(Store, 1);
    *self = (Store){g_build_filename(root, STORE_NAME, NULL), -1, -1};
    g_autofree char *ignore = g_build_filename(self->path, ".gitignore", NULL);
    if (!check_linked_folder(self->path, error) || !make_folder(self->path, error) ||
        !(g_file_test(ignore, G_FILE_TEST_EXISTS) || g_file_set_contents(ignore, "*\n", -1, error)) ||
        (self->lock = open_lock(self->path, "in-use", error)) < 0) {
        return NULL;
    }
    flock(self->lock, LOCK_SH);
    return g_steal_pointer(&self);
}

void store_close(Store *self) {
    if (self->own_lock >= 0) {
        close(self->own_lock);
    }
    if (self->lock >= 0) {
        close(self->lock);
    }
    g_free(self->path);
    g_free(self);
}

bool store_hold(Store *self, const char *folder, Feedback *feedback, GError **error) {
    if (!make_folder(folder, error) || (self->own_lock = open_lock(folder, "lock", error)) < 0) {
        return false;
    }
    if (is_held_elsewhere(self->own_lock)) {
        feedback_remark(feedback, "Waiting for another run in this project to end");
        while (is_held_elsewhere(self->own_lock)) {
            if (process_interrupted(error)) {
                return false;
            }
            g_usleep(RETRY_MICROSECONDS);
        }
    }
    return true;
}

/* 0 for a name that is not a run's. */
static uint64_t run_number(const char *name) {
    guint64 number = 0;
    g_ascii_string_to_unsigned(name, 10, 1, UINT32_MAX, &number, NULL);
    return number;
}

static uint64_t highest_number(const char *runs) {
    uint64_t highest = 0;
    g_autoptr(GDir) folder = g_dir_open(runs, 0, NULL);
    for (const char *name; folder && (name = g_dir_read_name(folder));) {
        highest = MAX(highest, run_number(name));
    }
    return highest;
}

void store_drop_run(const char *run) {
    g_autofree char *file = g_build_filename(run, RUN_FILE, NULL);
    unlink(file);
    rmdir(run);
}

static void remove_old_runs(const char *runs, uint64_t newest) {
    g_autoptr(GDir) folder = g_dir_open(runs, 0, NULL);
    for (const char *name; folder && (name = g_dir_read_name(folder));) {
        if (run_number(name) > 0 && run_number(name) + STORE_KEPT_RUNS <= newest) {
            g_autofree char *run = g_build_filename(runs, name, NULL);
            store_drop_run(run);
        }
    }
}

static char *publish_locked(const Store *self, const char *runs, const char *draft, GError **error) {
    uint64_t number = highest_number(runs) + 1;
    g_autofree char *target = g_strdup_printf("runs/%" G_GUINT64_FORMAT, number);
    g_autofree char *run = g_build_filename(self->path, target, NULL);
    g_autofree char *next = g_build_filename(self->path, "next", NULL);
    g_autofree char *last = g_build_filename(self->path, "last", NULL);
    unlink(next);
    if (symlink(target, next) != 0 || rename(draft, run) != 0 || rename(next, last) != 0) {
        fail_errno(error, run, "save");
        return NULL;
    }
    remove_old_runs(runs, number);
    return g_steal_pointer(&run);
}

char *store_publish(const Store *self, const char *draft, GError **error) {
    g_autofree char *runs = g_build_filename(self->path, "runs", NULL);
    int lock = make_folder(runs, error) ? open_lock(self->path, "publishing", error) : -1;
    if (lock < 0) {
        return NULL;
    }
    flock(lock, LOCK_EX);
    char *run = publish_locked(self, runs, draft, error);
    close(lock);
    return run;
}

/* A file of that name which is no run is the user's. */
static bool may_replace(const char *path, GError **error) {
    bool exists = g_file_test(path, G_FILE_TEST_EXISTS);
    g_autoptr(StoredRun) old = exists ? stored_run_open(path, NULL) : NULL;
    return !exists || old ||
           fail_at(error, path, 0, "this is not a run and will not be replaced; name another folder");
}

bool store_prepare_copy(const char *folder, GError **error) {
    g_autofree char *to = g_build_filename(folder, RUN_FILE, NULL);
    return make_folder(folder, error) && may_replace(to, error);
}

bool store_copy_run(const char *run, const char *folder, GError **error) {
    g_autofree char *from = g_build_filename(run, RUN_FILE, NULL);
    g_autofree char *to = g_build_filename(folder, RUN_FILE, NULL);
    g_autoptr(GMappedFile) bytes = g_mapped_file_new(from, false, error);
    return bytes && store_prepare_copy(folder, error) &&
           g_file_set_contents(to, g_mapped_file_get_contents(bytes), (gssize)g_mapped_file_get_length(bytes),
                               error);
}

static bool move_run(const char *draft, const char *folder, GError **error) {
    g_autofree char *from = g_build_filename(draft, RUN_FILE, NULL);
    g_autofree char *to = g_build_filename(folder, RUN_FILE, NULL);
    return may_replace(to, error) && (rename(from, to) == 0 || fail_errno(error, to, "write"));
}

/* Writers share a lock on the folder, so whoever gets it alone finds only the drafts of killed ones. */
static int hold_drafts(const char *home) {
    int lock = open(home, O_RDONLY | O_CLOEXEC);
    g_autoptr(GDir) folder = flock(lock, LOCK_EX | LOCK_NB) == 0 ? g_dir_open(home, 0, NULL) : NULL;
    for (const char *name; folder && (name = g_dir_read_name(folder));) {
        if (g_str_has_prefix(name, DRAFT_PREFIX)) {
            g_autofree char *draft = g_build_filename(home, name, NULL);
            remove_tree(draft, NULL);
        }
    }
    flock(lock, LOCK_SH);
    return lock;
}

char *store_write_run(const char *folder, DraftWriter write, void *data, GError **error) {
    g_autoptr(Store) store = folder ? NULL : store_open(".", error);
    if (folder ? !make_folder(folder, error) : !store) {
        return NULL;
    }
    const char *home = folder ? folder : store->path;
    int lock = hold_drafts(home);
    g_autofree char *draft = g_build_filename(home, DRAFT_PREFIX "XXXXXX", NULL);
    char *kept = NULL;
    if (!g_mkdtemp_full(draft, 0777)) {
        fail_errno(error, home, "write");
    } else if (write(draft, data, error)) {
        kept = !folder                          ? store_publish(store, draft, error)
               : move_run(draft, folder, error) ? g_strdup(folder)
                                                : NULL;
    }
    remove_tree(draft, NULL);
    if (lock >= 0) {
        close(lock);
    }
    return kept;
}

/* The link stays, and so does whatever else the folder behind it holds. */
static bool empty_linked_store(const char *path, GError **error) {
    bool ok = true;
    g_autoptr(GDir) folder = g_dir_open(path, 0, NULL);
    for (const char *name; ok && folder && (name = g_dir_read_name(folder));) {
        g_autofree char *entry = g_build_filename(path, name, NULL);
        if (g_strv_contains(entries, name) || g_regex_match_simple("^shard-\\d+-of-\\d+$", name, 0, 0)) {
            ok = remove_tree(entry, error);
        }
    }
    return ok;
}

bool store_remove(const char *root, bool *existed, GError **error) {
    g_autofree char *path = g_build_filename(root, STORE_NAME, NULL);
    bool is_link = g_file_test(path, G_FILE_TEST_IS_SYMLINK);
    *existed = is_link ? folder_holds(path, "in-use") : g_file_test(path, G_FILE_TEST_IS_DIR);
    if (!*existed) {
        return true;
    }
    int lock = open_lock(path, "in-use", NULL);
    bool ok = lock >= 0 && is_held_elsewhere(lock)
                  ? fail_at(error, path, 0, "a run is using it; wait for that to end, or stop it")
              : is_link ? empty_linked_store(path, error)
                        : remove_tree(path, error);
    if (lock >= 0) {
        close(lock);
    }
    return ok;
}

char *store_last_run(GError **error) {
    g_autofree char *here = g_get_current_dir();
    g_autoptr(GString) up = g_string_new(NULL);
    for (const char *slash = here; slash; slash = strchr(slash + 1, '/'), g_string_append(up, "../")) {
        g_autofree char *last = g_strconcat(up->str, STORE_NAME "/last", NULL);
        g_autofree char *unfinished = g_strconcat(up->str, STORE_NAME "/unfinished", NULL);
        if (stored_run_exists(last)) {
            return g_steal_pointer(&last);
        }
        if (stored_run_exists(unfinished)) {
            fail(error, "no run has finished here; go on with 'faultline run --resume', or name %s",
                 unfinished);
            return NULL;
        }
    }
    fail(error, "there is no stored run here; start with 'faultline run', or name a run");
    return NULL;
}
