/* One lock guards everything: a test's record takes tens of microseconds to save, and its process a thousand.
 */
#include <stdlib.h>

#include "base/files.h"
#include "collect/recording.h"
#include "formats/store_folder.h"

enum { MESSAGE_LIMIT = 4000, FRAME_LIMIT = 64 };

typedef struct {
    RecordedSource source; /* its path is relative to the root */
    uint32_t id;           /* NO_FILE until the run holds it */
    FileRole role;
    bool ran, ran_in_failure;
} File;

typedef struct {
    uint32_t id;
    Verdict verdict;
    unsigned attempts;
    bool ran_source;
} Result;

struct Recorder {
    GMutex lock;
    const RunOptions *options;
    RunWriter *writer;
    Feedback *feedback;
    GStringChunk *strings;
    GHashTable *files;     /* relative path to File */
    GHashTable *spellings; /* path as given to File, or to NULL outside the project */
    GPtrArray *line_files; /* by line id */
    GHashTable *results;   /* name to Result */
    GHashTable *spared;    /* name to whether it has been met */
    GHashTable *warnings;
    unsigned round, met, done, expected;
};

#define HOLD(self) g_autoptr(GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new(&(self)->lock)

static void free_file(void *file) {
    g_array_unref(((File *)file)->source.lines);
    g_free(file);
}

Recorder *recorder_new(const RunOptions *options, Feedback *feedback) {
    Recorder *self = g_new(Recorder, 1);
    *self = (Recorder){
        .options = options,
        .feedback = feedback,
        .strings = g_string_chunk_new(64 << 10),
        .files = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, free_file),
        .spellings = g_hash_table_new(g_str_hash, g_str_equal),
        .line_files = g_ptr_array_new(),
        .results = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free),
        .spared = g_hash_table_new(g_str_hash, g_str_equal),
        .warnings = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
    };
    g_mutex_init(&self->lock);
    return self;
}

void recorder_free(Recorder *self) {
    g_mutex_clear(&self->lock);
    g_hash_table_unref(self->files);
    g_hash_table_unref(self->spellings);
    g_ptr_array_unref(self->line_files);
    g_hash_table_unref(self->results);
    g_hash_table_unref(self->spared);
    g_hash_table_unref(self->warnings);
    g_string_chunk_free(self->strings);
    g_free(self);
}

void recorder_write_to(Recorder *self, RunWriter *writer) {
    self->writer = writer;
}

static char *keep(Recorder *self, const char *text) {
    return g_string_chunk_insert(self->strings, text);
}

static File *file_at(Recorder *self, const char *relative) {
    File *file = g_hash_table_lookup(self->files, relative);
    if (!file) {
        file = g_new(File, 1);
        *file = (File){{keep(self, relative), g_array_new(false, false, sizeof(RecordedLine))},
                       NO_FILE,
                       scope_role(relative, (const char **)self->options->include,
                                  (const char **)self->options->exclude)};
        g_hash_table_insert(self->files, (char *)file->source.path, file);
    }
    return file;
}

/* A file that is reached through a link in the project is the project's, wherever the link leads. */
static File *find_file(Recorder *self, const char *path) {
    void *file = NULL;
    if (!g_hash_table_lookup_extended(self->spellings, path, NULL, &file)) {
        const char *root = self->options->root;
        g_autofree char *joined =
            g_path_is_absolute(path) ? g_strdup(path) : g_build_filename(root, path, NULL);
        g_autofree char *real = realpath(joined, NULL);
        g_autofree char *plain = g_canonicalize_filename(joined, NULL);
        const char *relative = !real                    ? NULL
                               : path_below(real, root) ? path_below(real, root)
                                                        : path_below(plain, root);
        if (relative && !g_str_has_prefix(relative, STORE_NAME "/") &&
            g_file_test(real, G_FILE_TEST_IS_REGULAR)) {
            file = file_at(self, relative);
        }
        g_hash_table_insert(self->spellings, keep(self, path), file);
    }
    return file;
}

static File *store_file(Recorder *self, const char *path) {
    File *file = find_file(self, path);
    if (file && file->id == NO_FILE) {
        StoredFile stored = {file->source.path, file->role};
        g_autofree char *absolute = g_build_filename(self->options->root, stored.path, NULL);
        g_autofree char *hash G_GNUC_UNUSED = stored_file_stamp(&stored, absolute);
        file->id = run_writer_file(self->writer, &stored);
    }
    return file;
}

static void note_line(Recorder *self, File *file, RecordedLine line) {
    if (line.id == self->line_files->len) {
        g_ptr_array_add(self->line_files, file);
        g_array_append_val(file->source.lines, line);
    }
}

uint32_t recorder_line(Recorder *self, const char *path, uint32_t line, const char *function) {
    HOLD(self);
    File *file = line ? store_file(self, path) : NULL;
    if (!file) {
        return HIT_IGNORED;
    }
    uint32_t id =
        run_writer_line(self->writer, &(StoredLine){file->id, line, function && *function ? function : NULL});
    note_line(self, file, (RecordedLine){id, line});
    return id;
}

uint32_t recorder_branch(Recorder *self, uint32_t line_id, uint32_t ordinal) {
    HOLD(self);
    bool is_ranked =
        line_id < self->line_files->len && ((File *)self->line_files->pdata[line_id])->role == ROLE_SOURCE;
    return is_ranked ? run_writer_branch(self->writer, (StoredBranch){line_id, ordinal}) : HIT_IGNORED;
}

void recorder_mark_test_code(Recorder *self, const char *path) {
    HOLD(self);
    File *file = store_file(self, path);
    if (file && file->role == ROLE_SOURCE &&
        !scope_matches(file->source.path, (const char **)self->options->include)) {
        file->role = ROLE_TEST;
        run_writer_set_role(self->writer, file->id, ROLE_TEST);
    }
}

void recorder_depend_on(Recorder *self, const char *path) {
    HOLD(self);
    store_file(self, path);
}

/* A hang is not rerun: that would cost its whole time limit again. */
static bool needs_rerun(const Recorder *self, const Result *result) {
    return (result->verdict == VERDICT_FAILED || result->verdict == VERDICT_CRASHED) &&
           result->attempts <= self->round;
}

static bool wants(Recorder *self, const char *name) {
    const Result *result = g_hash_table_lookup(self->results, name);
    if (self->round > 0) {
        return result && needs_rerun(self, result);
    }
    self->met++;
    void *key = NULL;
    if (g_hash_table_lookup_extended(self->spared, name, &key, NULL)) {
        g_hash_table_insert(self->spared, key, key);
    }
    return !result && !key && shard_holds(self->options->shard, name);
}

bool recorder_wants(Recorder *self, const char *name) {
    HOLD(self);
    return wants(self, name);
}

static void show_progress(const Recorder *self) {
    feedback_progress(self->feedback, self->round ? "Rerunning failures" : "Testing", self->done,
                      self->expected >= self->done ? self->expected : 0);
}

void recorder_expect(Recorder *self, unsigned count) {
    HOLD(self);
    if (self->round == 0) {
        self->expected += count;
        show_progress(self);
    }
}

void recorder_expect_no_more(Recorder *self) {
    HOLD(self);
    self->expected = self->round ? self->expected : self->done;
}

static void note_result(Recorder *self, const TestRecord *record, uint32_t id) {
    Result result = {id, record->verdict, 1};
    bool failed = verdict_is_failure(record->verdict);
    for (unsigned i = 0; i < record->lines->len; i++) {
        uint32_t line = g_array_index(record->lines, Hit, i).id;
        if (line < self->line_files->len) {
            File *file = self->line_files->pdata[line];
            file->ran = true;
            file->ran_in_failure |= failed;
            result.ran_source |= file->role == ROLE_SOURCE;
        }
    }
    g_hash_table_insert(self->results, keep(self, record->name), g_memdup2(&result, sizeof result));
}

/* Keeps only what concerns the project, spelled from its root. */
static void tidy(Recorder *self, TestRecord *record) {
    unsigned kept = 0;
    for (unsigned i = 0; i < record->frames->len && kept < FRAME_LIMIT; i++) {
        TestFrame *frame = record->frames->pdata[i];
        const File *file = frame->path && frame->line ? find_file(self, frame->path) : NULL;
        if (file) {
            g_free(frame->path);
            frame->path = g_strdup(file->source.path);
            record->frames->pdata[i] = record->frames->pdata[kept];
            record->frames->pdata[kept++] = frame;
        }
    }
    g_ptr_array_set_size(record->frames, (int)kept);

    const char *input = record->input ? path_below(record->input, self->options->root) : NULL;
    if (input) {
        memmove(record->input, input, strlen(input) + 1);
    }
    if (!record->message && record->verdict == VERDICT_TIMED_OUT) {
        record->message = g_strdup_printf("timed out after %.3g s", record->seconds);
    } else if (!record->message && record->verdict == VERDICT_CRASHED) {
        record->message = g_strdup("crashed");
    } else if (record->message && strlen(record->message) > MESSAGE_LIMIT) {
        *g_utf8_find_prev_char(record->message, record->message + MESSAGE_LIMIT + 1) = '\0';
    }
}

bool recorder_add(Recorder *self, TestRecord *record, GError **error) {
    HOLD(self);
    Result *earlier = g_hash_table_lookup(self->results, record->name);
    bool wanted = wants(self, record->name);
    if (earlier) {
        earlier->attempts++;
        if (verdict_is_failure(earlier->verdict) && record->verdict == VERDICT_PASSED) {
            earlier->verdict = VERDICT_FLAKY;
            run_writer_set_verdict(self->writer, earlier->id, VERDICT_FLAKY);
        }
    } else if (wanted) {
        tidy(self, record);
        note_result(self, record, run_writer_test(self->writer, record));
    }
    if (wanted) {
        self->done++;
        show_progress(self);
    }
    return run_writer_commit(self->writer, error);
}

void recorder_status(Recorder *self, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    feedback_remark(self->feedback, "%s", text);
}

void recorder_warn(Recorder *self, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    HOLD(self);
    if (g_hash_table_add(self->warnings, text)) {
        feedback_warn(self->feedback, "%s", text);
    }
}

static bool resume_test(TestRecord *record, void *data, GError **error G_GNUC_UNUSED) {
    Recorder *self = data;
    note_result(self, record, g_hash_table_size(self->results));
    return true;
}

bool recorder_resume(Recorder *self, StoredRun *run, GError **error) {
    for (uint32_t id = 0; id < run->files->len; id++) {
        const StoredFile *stored = &g_array_index(run->files, StoredFile, id);
        File *file = file_at(self, stored->path);
        file->id = id;
        file->role = stored->role;
    }
    for (uint32_t id = 0; id < run->lines->len; id++) {
        const StoredLine *line = &g_array_index(run->lines, StoredLine, id);
        if (line->file == NO_FILE) {
            return fail_at(error, run->path, 0, "an imported run cannot be resumed");
        }
        File *file = file_at(self, g_array_index(run->files, StoredFile, line->file).path);
        note_line(self, file, (RecordedLine){id, line->line});
    }
    return stored_run_visit(run, resume_test, self, error);
}

void recorder_spare(Recorder *self, const char *name) {
    if (!g_hash_table_contains(self->results, name)) {
        g_hash_table_insert(self->spared, keep(self, name), NULL);
    }
}

bool recorder_met_spared(Recorder *self, const char *name) {
    return g_hash_table_lookup(self->spared, name) != NULL;
}

GPtrArray *recorder_selection(Recorder *self, bool *only) {
    HOLD(self);
    *only = self->round > 0;
    GPtrArray *names = g_ptr_array_new();
    GHashTableIter each;
    void *name, *result;
    for (g_hash_table_iter_init(&each, self->results); g_hash_table_iter_next(&each, &name, &result);) {
        if (!*only || needs_rerun(self, result)) {
            g_ptr_array_add(names, name);
        }
    }
    for (g_hash_table_iter_init(&each, self->spared); !*only && g_hash_table_iter_next(&each, &name, NULL);) {
        g_ptr_array_add(names, name);
    }
    return names;
}

unsigned recorder_begin_reruns(Recorder *self, unsigned round) {
    self->round = round;
    bool only;
    g_autoptr(GPtrArray) names = recorder_selection(self, &only);
    self->done = 0;
    self->expected = names->len;
    return names->len;
}

RecorderTotals recorder_totals(Recorder *self) {
    HOLD(self);
    RecorderTotals totals = {.recorded = g_hash_table_size(self->results), .met = self->met};
    GHashTableIter each;
    void *value;
    for (g_hash_table_iter_init(&each, self->results); g_hash_table_iter_next(&each, NULL, &value);) {
        totals.by_verdict[((Result *)value)->verdict]++;
        totals.failed += verdict_is_failure(((Result *)value)->verdict);
    }
    for (g_hash_table_iter_init(&each, self->files); g_hash_table_iter_next(&each, NULL, &value);) {
        const File *file = value;
        totals.ran_source |= file->ran && file->role == ROLE_SOURCE;
        if (file->ran && file->role != ROLE_SOURCE &&
            (!totals.left_out || strcmp(file->source.path, totals.left_out) < 0)) {
            totals.left_out = file->source.path;
        }
    }
    return totals;
}

static int compare_names(const void *left, const void *right) {
    return strcmp(*(char *const *)left, *(char *const *)right);
}

GPtrArray *recorder_names(Recorder *self, Verdict verdict, bool uncovered) {
    GPtrArray *names = g_ptr_array_new();
    GHashTableIter each;
    void *name, *value;
    for (g_hash_table_iter_init(&each, self->results); g_hash_table_iter_next(&each, &name, &value);) {
        const Result *result = value;
        if (result->verdict == verdict && !(uncovered && result->ran_source)) {
            g_ptr_array_add(names, name);
        }
    }
    g_ptr_array_sort(names, compare_names);
    return names;
}

GPtrArray *recorder_suspect_files(Recorder *self) {
    GPtrArray *files = g_ptr_array_new();
    GHashTableIter each;
    void *value;
    for (g_hash_table_iter_init(&each, self->files); g_hash_table_iter_next(&each, NULL, &value);) {
        File *file = value;
        if (file->ran_in_failure && file->role == ROLE_SOURCE) {
            g_ptr_array_add(files, &file->source);
        }
    }
    return files;
}
