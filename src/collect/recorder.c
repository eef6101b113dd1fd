/* One lock guards everything: a test's record takes tens of microseconds to save, and its process a thousand.
 */
#include <sys/statvfs.h>
#include <unistd.h>

#include "base/files.h"
#include "base/strings.h"
#include "collect/recording.h"

enum { MESSAGE_LIMIT = 4000, FRAME_LIMIT = 64, NEARLY_NO_BYTES = 64 << 10 };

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
    Catalog *catalog;
    GHashTable *results; /* name to Result */
    GHashTable *spared;  /* name to whether it has been met */
    GHashTable *warnings;
    unsigned round, met, done, expected;
};

#define HOLD(self) g_autoptr(GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new(&(self)->lock)

Recorder *recorder_new(const RunOptions *options, Feedback *feedback) {
    Recorder *self = g_new(Recorder, 1);
    *self = (Recorder){
        .options = options,
        .feedback = feedback,
        .strings = g_string_chunk_new(64 << 10),
        .catalog = catalog_new(options),
        .results = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free),
        .spared = g_hash_table_new(g_str_hash, g_str_equal),
        .warnings = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
    };
    g_mutex_init(&self->lock);
    return self;
}

void recorder_free(Recorder *self) {
    g_mutex_clear(&self->lock);
    catalog_free(self->catalog);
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

uint32_t recorder_line(Recorder *self, const char *path, uint32_t line, const char *function) {
    HOLD(self);
    return catalog_add_line(self->catalog, self->writer, path, line, function);
}

uint32_t recorder_branch(Recorder *self, uint32_t line_id, uint32_t ordinal) {
    HOLD(self);
    const GPtrArray *files = self->catalog->line_files;
    bool is_ranked = line_id < files->len && ((CatalogFile *)files->pdata[line_id])->role == ROLE_SOURCE;
    return is_ranked ? run_writer_branch(self->writer, (StoredBranch){line_id, ordinal}) : HIT_IGNORED;
}

void recorder_mark_test_code(Recorder *self, const char *path) {
    HOLD(self);
    CatalogFile *file = catalog_add_file(self->catalog, self->writer, path);
    if (file && file->role == ROLE_SOURCE &&
        !scope_matches(file->path, (const char **)self->options->include)) {
        file->role = ROLE_TEST;
        run_writer_set_role(self->writer, file->id, ROLE_TEST);
    }
}

void recorder_depend_on(Recorder *self, const char *path) {
    HOLD(self);
    catalog_add_file(self->catalog, self->writer, path);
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
    Result result = {id, record->verdict, record->is_settled ? INT_MAX : 1};
    result.ran_source = catalog_note_hits(self->catalog, record->lines, verdict_is_failure(record->verdict));
    g_hash_table_insert(self->results, keep(self, record->name), g_memdup2(&result, sizeof result));
}

/* Keeps only what concerns the project, spelled from its root. */
static void tidy(Recorder *self, TestRecord *record) {
    unsigned kept = 0;
    for (unsigned i = 0; i < record->frames->len && kept < FRAME_LIMIT; i++) {
        TestFrame *frame = record->frames->pdata[i];
        const CatalogFile *file =
            frame->path && frame->line ? catalog_find(self->catalog, frame->path) : NULL;
        if (file) {
            g_free(frame->path);
            frame->path = g_strdup(file->path);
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

bool recorder_check_disk(const Recorder *self, GError **error) {
    struct statvfs disk;
    bool is_full = statvfs(self->options->root, &disk) == 0 && disk.f_blocks > 0 &&
                   (geteuid() ? disk.f_bavail : disk.f_bfree) * disk.f_frsize < NEARLY_NO_BYTES;
    return !is_full ||
           fail_at(error, self->options->root, 0, "the disk is full; make room, then give --resume");
}

bool recorder_add(Recorder *self, TestRecord *record, GError **error) {
    /* The test or its probe may have failed for want of space, while our log still has room. */
    if (verdict_is_failure(record->verdict) && !recorder_check_disk(self, error)) {
        return false;
    }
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
    return catalog_resume(self->catalog, run, error) && stored_run_visit(run, resume_test, self, error);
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
    for (unsigned i = 0; i < self->catalog->files->len; i++) {
        const CatalogFile *file = self->catalog->files->pdata[i];
        totals.ran_source |= file->ran && file->role == ROLE_SOURCE;
        if (file->ran && file->role != ROLE_SOURCE &&
            (!totals.left_out || strcmp(file->path, totals.left_out) < 0)) {
            totals.left_out = file->path;
        }
    }
    return totals;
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
    sort_strings(names);
    return names;
}

const Catalog *recorder_catalog(const Recorder *self) {
    return self->catalog;
}
