/* The file is one GVariant. A file of the project is known by its time of change and, unless it is large or
 * ignored, by a checksum, so that touching it or checking it out again is no change. */
#include "collect/snapshot.h"

#include <stdlib.h>
#include <unistd.h>
#include <zlib.h>

#include "base/strings.h"
#include "collect/project_files.h"
#include "source/syntax/tree.h"

/* The run's start; each file's FileState; each variable's checksum; each dependency's name and
 * time. */
#define SNAPSHOT_TYPE "(sa{s(xtbay)}a{sq}a{s(sx)})"

/* They keep a run quick beside a folder of data. Past FILE_COUNT_LIMIT there is no snapshot. */
enum { FILE_COUNT_LIMIT = 300000, SUMMED_FILE_LIMIT = 4 << 20, SUMMED_TOTAL_LIMIT = 256 << 20 };

/* A time that no file has. */
enum { TIME_UNKNOWN = -1 };

typedef struct {
    int64_t time;
    uint64_t checksum;  /* 0 where there is none */
    gboolean is_output; /* the tests write it, so it may be emptied or removed */
    GBytes *text;
} FileState;

struct Snapshot {
    const RunJob *job;
    GVariant *whole, *variables, *dependencies;
    const char *started;
    GHashTable *files; /* path to FileState */
};

static char *snapshot_path(const RunJob *job) {
    return g_build_filename(job->workspace, "snapshot", NULL);
}

static void free_state(void *state) {
    g_bytes_unref(((FileState *)state)->text);
    g_free(state);
}

/* GVariant's strings are UTF-8, and names need not be. */
static char *encode_name(const char *name) {
    return g_strescape(name, NULL);
}

static Snapshot *read_snapshot(const RunJob *job) {
    g_autofree char *path = snapshot_path(job);
    g_autoptr(GMappedFile) file = g_mapped_file_new(path, false, NULL);
    if (!file) {
        return NULL;
    }
    g_autoptr(GBytes) bytes = g_mapped_file_get_bytes(file);
    Snapshot *self = g_new(Snapshot, 1);
    *self = (Snapshot){
        job, g_variant_ref_sink(g_variant_new_from_bytes(G_VARIANT_TYPE(SNAPSHOT_TYPE), bytes, false)),
        .files = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, free_state)};
    g_autoptr(GVariantIter) files = NULL;
    g_variant_get(self->whole, "(&sa{s(xtbay)}@a{sq}@a{s(sx)})", &self->started, &files, &self->variables,
                  &self->dependencies);
    FileState state;
    const char *name;
    for (GVariant *text; g_variant_iter_loop(files, "{&s(xtb@ay)}", &name, &state.time, &state.checksum,
                                             &state.is_output, &text);) {
        state.text = g_variant_get_data_as_bytes(text);
        g_hash_table_insert(self->files, g_strcompress(name), g_memdup2(&state, sizeof state));
    }
    return self;
}

Snapshot *snapshot_load(const RunJob *job, const StoredRun *run) {
    g_autoptr(Snapshot) self = read_snapshot(job);
    return self && *self->started && g_str_equal(self->started, stored_run_property(run, "started"))
               ? g_steal_pointer(&self)
               : NULL;
}

void snapshot_free(Snapshot *self) {
    g_hash_table_unref(self->files);
    g_variant_unref(self->variables);
    g_variant_unref(self->dependencies);
    g_variant_unref(self->whole);
    g_free(self);
}

/* Unlike the time of modification, no tool can set this one back. */
static int64_t change_time(const struct stat *status) {
    return status->st_ctim.tv_sec * INT64_C(1000000000) + status->st_ctim.tv_nsec;
}

static int64_t change_time_at(const char *path) {
    struct stat status;
    return stat(path, &status) == 0 ? change_time(&status) : 0;
}

static GBytes *read_file(const RunJob *job, const char *name) {
    g_autofree char *path = g_build_filename(job->options->root, name, NULL);
    char *text;
    size_t size;
    return g_file_get_contents(path, &text, &size, NULL) ? g_bytes_new_take(text, size) : NULL;
}

/* Of the size, the right to execute, and the bytes. */
static uint64_t checksum(GBytes *bytes, const struct stat *status) {
    size_t size = 0;
    const Bytef *data = bytes ? g_bytes_get_data(bytes, &size) : NULL;
    return bytes ? (size * 2 + 2 + !!(status->st_mode & S_IXUSR)) << 32 | crc32_z(0, data, size) : 0;
}

/* Sixteen bits show a change, and are too few to give a secret away. */
static uint16_t variable_checksum(const char *value) {
    return (uint16_t)crc32_z(0, (const Bytef *)value, strlen(value));
}

typedef struct {
    const RunJob *job;
    const Snapshot *earlier; /* or NULL */
    GHashTable *known;       /* the paths of the run's files */
    int64_t started;
    GVariantBuilder *files;
    size_t count, summed_bytes;
} Taker;

static bool take_file(const char *path, const struct stat *status, bool is_ignored, void *data) {
    Taker *self = data;
    const FileState *earlier = self->earlier ? g_hash_table_lookup(self->earlier->files, path) : NULL;
    FileState state = {change_time(status)};
    g_autoptr(GBytes) bytes = NULL;
    bool keeps_text = g_hash_table_contains(self->known, path) && syntax_language_of(path) != SYNTAX_UNKNOWN;
    if (!is_ignored && earlier && earlier->time == state.time &&
        (!keeps_text || g_bytes_get_size(earlier->text))) {
        state.checksum = earlier->checksum;
        bytes = g_bytes_ref(earlier->text);
    } else if (!is_ignored && status->st_size <= SUMMED_FILE_LIMIT &&
               (keeps_text || self->summed_bytes < SUMMED_TOTAL_LIMIT)) {
        bytes = read_file(self->job, path);
        state.checksum = checksum(bytes, status);
        self->summed_bytes += status->st_size;
    }
    /* A file that changed during the run is the tests' output, unless it is code or was known as their input.
     * Then it was edited, and some tests saw one text and some the other. */
    bool was_input = earlier && !earlier->is_output && earlier->time != TIME_UNKNOWN;
    if (state.time < self->started) {
        state.is_output = earlier && earlier->is_output && earlier->time == state.time;
    } else if (is_ignored || !(was_input || g_hash_table_contains(self->known, path))) {
        state.is_output = true;
    } else if (!earlier || earlier->checksum != state.checksum) {
        state.time = TIME_UNKNOWN;
    }
    GVariant *text = bytes && keeps_text ? g_variant_new_from_bytes(G_VARIANT_TYPE_BYTESTRING, bytes, true)
                                         : g_variant_new_array(G_VARIANT_TYPE_BYTE, NULL, 0);
    g_autofree char *name = encode_name(path);
    g_variant_builder_add(self->files, "{s(xtb@ay)}", name, state.time, state.checksum, state.is_output,
                          text);
    return ++self->count < FILE_COUNT_LIMIT;
}

static GVariant *take_variables(void) {
    g_auto(GVariantBuilder) variables = G_VARIANT_BUILDER_INIT(G_VARIANT_TYPE("a{sq}"));
    g_auto(GStrv) names = g_listenv();
    for (char **name = names; *name; name++) {
        if (g_str_is_ascii(*name)) {
            g_variant_builder_add(&variables, "{sq}", *name, variable_checksum(g_getenv(*name)));
        }
    }
    return g_variant_builder_end(&variables);
}

/* A run of some tests meets only some dependencies, so those of the earlier snapshot stay. */
static GVariant *take_dependencies(const Catalog *catalog, const Snapshot *earlier) {
    g_autoptr(GHashTable) names = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    for (size_t i = 0; earlier && i < g_variant_n_children(earlier->dependencies); i++) {
        char *path, *name;
        g_variant_get_child(earlier->dependencies, i, "{s(sx)}", &path, &name, NULL);
        g_hash_table_insert(names, path, name);
    }
    for (unsigned i = 0; i < catalog->dependencies->len; i++) {
        const Dependency *dependency = &g_array_index(catalog->dependencies, Dependency, i);
        if (dependency->path) {
            g_hash_table_insert(names, encode_name(dependency->path),
                                encode_name(dependency->name ? dependency->name : dependency->path));
        }
    }
    g_auto(GVariantBuilder) dependencies = G_VARIANT_BUILDER_INIT(G_VARIANT_TYPE("a{s(sx)}"));
    GHashTableIter each;
    g_hash_table_iter_init(&each, names);
    for (void *encoded, *name; g_hash_table_iter_next(&each, &encoded, &name);) {
        g_autofree char *path = g_strcompress(encoded);
        g_variant_builder_add(&dependencies, "{s(sx)}", encoded, name, change_time_at(path));
    }
    return g_variant_builder_end(&dependencies);
}

void snapshot_save(const RunJob *job, const StoredRun *run) {
    g_autoptr(Snapshot) earlier = read_snapshot(job);
    g_autofree char *path = snapshot_path(job);
    unlink(path); /* it stays mapped, and so must not be written over */
    g_autoptr(GHashTable) known = g_hash_table_new(g_str_hash, g_str_equal);
    for (unsigned i = 0; i < run->files->len; i++) {
        g_hash_table_add(known, (char *)g_array_index(run->files, StoredFile, i).path);
    }
    const char *started = stored_run_property(run, "started");
    g_auto(GVariantBuilder) files = G_VARIANT_BUILDER_INIT(G_VARIANT_TYPE("a{s(xtbay)}"));
    Taker taker = {job, earlier, known, strtoll(started, NULL, 10) * 1000, &files};
    if (project_files_visit(job->options->root, true, take_file, &taker)) {
        g_autoptr(GVariant) whole = g_variant_ref_sink(
            g_variant_new("(sa{s(xtbay)}@a{sq}@a{s(sx)})", started, &files, take_variables(),
                          take_dependencies(job->catalog, job->options->affected ? earlier : NULL)));
        g_file_set_contents_full(path, g_variant_get_data(whole), (gssize)g_variant_get_size(whole),
                                 G_FILE_SET_CONTENTS_CONSISTENT | G_FILE_SET_CONTENTS_ONLY_EXISTING, 0600,
                                 NULL);
    }
}

typedef struct {
    const Snapshot *snapshot;
    GHashTable *present;
    GPtrArray *changed;
} Comparison;

static bool compare_file(const char *path, const struct stat *status, bool is_ignored G_GNUC_UNUSED,
                         void *data) {
    Comparison *self = data;
    const FileState *state = g_hash_table_lookup(self->snapshot->files, path);
    bool is_same =
        state && (state->time == change_time(status) || (state->is_output && status->st_size == 0));
    if (!is_same && state && state->time != TIME_UNKNOWN && state->checksum &&
        status->st_size <= SUMMED_FILE_LIMIT) {
        g_autoptr(GBytes) bytes = read_file(self->snapshot->job, path);
        is_same = checksum(bytes, status) == state->checksum;
    }
    if (!is_same) {
        g_ptr_array_add(self->changed, g_strdup(path));
    }
    g_hash_table_add(self->present, (void *)state);
    return true;
}

GPtrArray *snapshot_changed_files(const Snapshot *self) {
    g_autoptr(GHashTable) present = g_hash_table_new(NULL, NULL);
    GPtrArray *changed = g_ptr_array_new_with_free_func(g_free);
    project_files_visit(self->job->options->root, true, compare_file, &(Comparison){self, present, changed});
    GHashTableIter each;
    g_hash_table_iter_init(&each, self->files);
    for (void *path, *state; g_hash_table_iter_next(&each, &path, &state);) {
        if (!g_hash_table_contains(present, state) && !((const FileState *)state)->is_output) {
            g_ptr_array_add(changed, g_strdup(path));
        }
    }
    sort_strings(changed);
    return changed;
}

GBytes *snapshot_text(const Snapshot *self, const char *path, bool *existed) {
    const FileState *state = g_hash_table_lookup(self->files, path);
    *existed = state != NULL;
    return state && state->time != TIME_UNKNOWN && g_bytes_get_size(state->text) ? state->text : NULL;
}

const char *snapshot_changed_dependency(const Snapshot *self) {
    for (size_t i = 0; i < g_variant_n_children(self->dependencies); i++) {
        const char *encoded, *name;
        int64_t time;
        g_variant_get_child(self->dependencies, i, "{&s(&sx)}", &encoded, &name, &time);
        g_autofree char *path = g_strcompress(encoded);
        if (change_time_at(path) != time) {
            return name;
        }
    }
    return NULL;
}

static void add_differing(GPtrArray *names, GVariant *variables, GVariant *others) {
    GVariantIter each;
    g_variant_iter_init(&each, variables);
    const char *name;
    for (uint16_t own, other; g_variant_iter_next(&each, "{&sq}", &name, &own);) {
        if (!g_variant_lookup(others, name, "q", &other) || own != other) {
            g_ptr_array_add(names, g_strdup(name));
        }
    }
}

GPtrArray *snapshot_changed_variables(const Snapshot *self) {
    g_autoptr(GVariant) present = g_variant_ref_sink(take_variables());
    GPtrArray *names = g_ptr_array_new_with_free_func(g_free);
    add_differing(names, present, self->variables);
    add_differing(names, self->variables, present);
    return names;
}
