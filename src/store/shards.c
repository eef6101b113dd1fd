/* Finds the shards, checks that they come from one build and that none is missing, and copies their tests
 * into one run. */
#include "store/shards.h"

#include "base/json.h"
#include "store/run_writer.h"
#include "store/store_folder.h"

enum { SEARCH_DEPTH = 4, MISSING_NAMED = 20 };

static void find_runs(const char *path, int depth, GPtrArray *found) {
    if (stored_run_exists(path)) {
        g_ptr_array_add(found, g_strdup(path));
        return;
    }
    g_autoptr(GDir) folder = depth > 0 ? g_dir_open(path, 0, NULL) : NULL;
    for (const char *name; folder && (name = g_dir_read_name(folder));) {
        /* In a store, only the shards are of interest. */
        g_autofree char *inner =
            g_build_filename(path, name, g_str_equal(name, STORE_NAME) ? "shards" : NULL, NULL);
        find_runs(inner, depth - 1, found);
    }
}

typedef struct {
    GPtrArray *paths;   /* by shard; NULL for one that is missing */
    StoredRun *first;   /* what the others are compared with */
    GHashTable *hashes; /* path to the hash that some shard found, a space, and that shard's folder */
    GHashTable *names;  /* of the tests copied so far */
} Merge;

static bool check_same_build(Merge *self, const StoredRun *run, GError **error) {
    static const char *const compared[][2] = {
        {"runner", "runners"}, {"suite", "options or commands"}, {"commit", "commits"}};
    for (size_t i = 0; i < G_N_ELEMENTS(compared); i++) {
        const char *ours = stored_run_property(run, compared[i][0]);
        const char *theirs = stored_run_property(self->first, compared[i][0]);
        /* A machine that was sent the sources without git cannot name the commit. */
        if (!g_str_equal(ours, theirs) && !(g_str_equal(compared[i][0], "commit") && !(*ours && *theirs))) {
            return fail(error,
                        "%s and %s come from different builds: their %s differ (%s, against %s); "
                        "run every shard alike",
                        run->folder, self->first->folder, compared[i][1], *ours ? ours : "none",
                        *theirs ? theirs : "none");
        }
    }
    for (unsigned i = 0; i < run->files->len; i++) {
        const StoredFile *file = &g_array_index(run->files, StoredFile, i);
        g_autofree char *hash = g_strconcat(file->sha256 ? file->sha256 : "", " ", NULL);
        const char *known = g_hash_table_lookup(self->hashes, file->path);
        if (!known) {
            g_hash_table_insert(self->hashes, g_strdup(file->path), g_strconcat(hash, run->folder, NULL));
        } else if (!g_str_has_prefix(known, hash)) {
            return fail(
                error,
                "%s and %s come from different builds: %s differs; run every shard on the same sources",
                run->folder, strchr(known, ' ') + 1, file->path);
        }
    }
    return true;
}

static bool admit(Merge *self, const char *path, GError **error) {
    g_autoptr(StoredRun) owned = stored_run_open(path, error);
    StoredRun *run = owned;
    Shard shard;
    if (!run) {
        return false;
    }
    if (!shard_parse(stored_run_property(run, "shard"), &shard)) {
        return fail_at(error, run->folder, 0,
                       "this run is no shard; make shards with 'faultline run --shard I/N'");
    }
    if (!*stored_run_property(run, "finished")) {
        return fail_at(error, run->folder, 0,
                       "the shard was cut short; finish it with --shard %u/%u --resume", shard.index + 1,
                       shard.count);
    }
    if (!self->first) {
        self->first = g_steal_pointer(&owned);
        g_ptr_array_set_size(self->paths, (int)shard.count);
    }
    if (shard.count != self->paths->len) {
        return fail(error, "%s is one of %u shards, but %s is one of %u; name the shards of one run",
                    run->folder, shard.count, self->first->folder, self->paths->len);
    }
    if (self->paths->pdata[shard.index]) {
        return fail(error, "%s and %s are both shard %u/%u; name each shard once", path,
                    (char *)self->paths->pdata[shard.index], shard.index + 1, shard.count);
    }
    self->paths->pdata[shard.index] = (char *)path;
    return check_same_build(self, run, error);
}

static bool check_complete(const Merge *self, bool allow_missing, Feedback *feedback, GError **error) {
    g_autoptr(GString) list = g_string_new(NULL);
    unsigned missing = 0;
    for (unsigned i = 0; i < self->paths->len; i++) {
        if (!self->paths->pdata[i] && missing++ < MISSING_NAMED) {
            g_string_append_printf(list, "%s%u/%u", list->len ? ", " : "", i + 1, self->paths->len);
        }
    }
    g_autofree char *problem =
        g_strdup_printf("%u shard%s missing: %s%s", missing, missing == 1 ? " is" : "s are", list->str,
                        missing > MISSING_NAMED ? "..." : "");
    if (missing && allow_missing) {
        feedback_warn(feedback, "%s", problem);
    }
    return !missing || allow_missing ||
           fail(error, "%s; run what is missing, or give --allow-missing", problem);
}

static bool is_new_test(const TestRecord *record, void *names) {
    return g_hash_table_add(names, g_strdup(record->name));
}

/* A note of a shard is a list of what its experiments found. The lists are joined, under their keys. */
static void gather_notes(const StoredRun *run, json_t *notes) {
    GHashTableIter iterator;
    void *key, *text;
    for (g_hash_table_iter_init(&iterator, run->properties);
         g_hash_table_iter_next(&iterator, &key, &text);) {
        g_autoptr(json_t) list = g_str_has_prefix(key, NOTE_PREFIX) ? json_loads(text, 0, NULL) : NULL;
        if (json_is_array(list) && json_array_extend(json_object_get(notes, key), list) != 0) {
            json_object_set(notes, key, list);
        }
    }
}

static bool write_union(const char *draft, void *data, GError **error) {
    static const char *const inherited[] = {"root", "runner", "suite", "commit", "started"};
    Merge *self = data;
    g_autoptr(RunWriter) writer = run_writer_open(draft, error);
    for (size_t i = 0; writer && i < G_N_ELEMENTS(inherited); i++) {
        run_writer_set_property(writer, inherited[i], stored_run_property(self->first, inherited[i]));
    }
    g_autoptr(json_t) notes = json_object();
    bool all_passed = true;
    for (unsigned i = 0; writer && i < self->paths->len; i++) {
        if (self->paths->pdata[i]) {
            g_autoptr(StoredRun) run = stored_run_open(self->paths->pdata[i], error);
            if (!run || !run_writer_copy(writer, run, NULL, is_new_test, self->names, error)) {
                return false;
            }
            gather_notes(run, notes);
            all_passed = all_passed && *stored_run_property(run, "passed");
        }
    }
    const char *key;
    json_t *list;
    json_object_foreach(notes, key, list) {
        g_autofree char *text = json_dumps(list, JSON_COMPACT);
        run_writer_set_property(writer, key, text);
    }
    if (writer && all_passed) {
        run_writer_set_property(writer, "passed", "yes");
    }
    return writer && run_writer_finish(writer, error);
}

char *shards_merge(const char *const *paths, const char *folder, bool allow_missing, Feedback *feedback,
                   GError **error) {
    g_autoptr(GPtrArray) found = g_ptr_array_new_with_free_func(g_free);
    for (; *paths; paths++) {
        unsigned before = found->len;
        find_runs(*paths, SEARCH_DEPTH, found);
        if (found->len == before) {
            fail_at(error, *paths, 0, "there is no shard here; make shards with 'faultline run --shard I/N'");
            return NULL;
        }
    }
    g_autoptr(GPtrArray) by_shard = g_ptr_array_new();
    g_autoptr(GHashTable) hashes = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    g_autoptr(GHashTable) names = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    Merge merge = {by_shard, NULL, hashes, names};
    bool ok = true;
    for (unsigned i = 0; ok && i < found->len; i++) {
        ok = admit(&merge, found->pdata[i], error);
    }
    ok = ok && check_complete(&merge, allow_missing, feedback, error);
    char *merged = ok ? store_write_run(folder, write_union, &merge, error) : NULL;
    g_clear_pointer(&merge.first, stored_run_close);
    return merged;
}
