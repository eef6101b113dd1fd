/* One lock guards everything: a test's record takes tens of microseconds to save, and its process a thousand.
 */
#include "collect/recorder.h"

#include "base/files.h"
#include "collect/secrets.h"

enum { MESSAGE_LIMIT = 4000, OUTPUT_LIMIT = 64 << 10, FRAME_LIMIT = 64 };

/* It spans the two seconds that an interrupted command gets to clean up. */
enum { LAST_MOMENT_SECONDS = 3 };

enum { MOST_HANGS = 3 };

struct Recorder {
    TestSink sink;
    GMutex lock;
    const RunJob *job;
    RunWriter *writer;
    PublicText *public_text;
    GStringChunk *strings;
    GPtrArray *tests;
    GHashTable *by_name, *omitted;
    unsigned saved_files, saved_lines, saved_branches, saved_roles; /* of the catalog's */
    unsigned done, expected;
    int64_t started;
    unsigned hangs; /* that lasted the default time limit */
    bool has_given_up;
};

#define HOLD(self) g_autoptr(GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new(&(self)->lock)

Recorder *recorder_new(const RunJob *job) {
    Recorder *self = g_new(Recorder, 1);
    *self = (Recorder){
        .job = job,
        .public_text = public_text_new(job->options),
        .strings = g_string_chunk_new(64 << 10),
        .tests = g_ptr_array_new_with_free_func(g_free),
        .by_name = g_hash_table_new(g_str_hash, g_str_equal),
        .omitted = g_hash_table_new(g_str_hash, g_str_equal),
        .started = g_get_monotonic_time(),
    };
    g_mutex_init(&self->lock);
    return self;
}

void recorder_free(Recorder *self) {
    g_mutex_clear(&self->lock);
    public_text_free(self->public_text);
    g_ptr_array_unref(self->tests);
    g_hash_table_unref(self->by_name);
    g_hash_table_unref(self->omitted);
    g_string_chunk_free(self->strings);
    g_free(self);
}

/* The writer numbers its rows in the order given, so its ids are the catalog's. */
void recorder_save_catalog(Recorder *self) {
    Catalog *catalog = self->job->catalog;
    HOLD(catalog);
    for (; self->saved_files < catalog->files->len; self->saved_files++) {
        const CatalogFile *file = catalog->files->pdata[self->saved_files];
        StoredFile stored = {file->path, file->role};
        g_autofree char *absolute = g_build_filename(self->job->options->root, file->path, NULL);
        g_autofree char *hash G_GNUC_UNUSED = stored_file_stamp(&stored, absolute);
        run_writer_file(self->writer, &stored);
    }
    for (; self->saved_roles < catalog->changed_roles->len; self->saved_roles++) {
        run_writer_set_role(self->writer, g_array_index(catalog->changed_roles, uint32_t, self->saved_roles),
                            ROLE_TEST);
    }
    for (; self->saved_lines < catalog->lines->len; self->saved_lines++) {
        run_writer_line(self->writer, &g_array_index(catalog->lines, StoredLine, self->saved_lines));
    }
    for (; self->saved_branches < catalog->branches->len; self->saved_branches++) {
        run_writer_branch(self->writer, g_array_index(catalog->branches, StoredBranch, self->saved_branches));
    }
}

static void remember(Recorder *self, const TestRecord *record, int64_t ended) {
    RecordedTest *test = g_new(RecordedTest, 1);
    *test = (RecordedTest){
        g_string_chunk_insert(self->strings, record->name),
        self->tests->len,
        record->verdict,
        record->is_settled,
        catalog_note_hits(self->job->catalog, record->lines, verdict_is_failure(record->verdict)),
        .ended = ended};
    g_ptr_array_add(self->tests, test);
    g_hash_table_insert(self->by_name, (char *)test->name, test);
}

/* The cause of a failure is told at the start of its output or at the end. */
static void shorten_output(TestRecord *record) {
    size_t length = record->output ? strlen(record->output) : 0;
    if (length > OUTPUT_LIMIT) {
        g_autofree char *whole = record->output;
        record->output = g_strdup_printf("%.*s\n[%zu bytes are left out]\n%s", OUTPUT_LIMIT / 2, whole,
                                         length - OUTPUT_LIMIT, whole + length - OUTPUT_LIMIT / 2);
    }
}

/* Keeps only what concerns the project, spelled from its root. */
static void tidy(Recorder *self, TestRecord *record) {
    unsigned kept = 0;
    for (unsigned i = 0; i < record->frames->len && kept < FRAME_LIMIT; i++) {
        TestFrame *frame = record->frames->pdata[i];
        const CatalogFile *file =
            frame->path && frame->line ? catalog_find(self->job->catalog, frame->path) : NULL;
        if (file) {
            g_free(frame->path);
            frame->path = g_strdup(file->path);
            record->frames->pdata[i] = record->frames->pdata[kept];
            record->frames->pdata[kept++] = frame;
        }
    }
    g_ptr_array_set_size(record->frames, (int)kept);

    const CatalogFile *home = record->file ? catalog_find(self->job->catalog, record->file) : NULL;
    g_free(record->file);
    record->file = home ? g_strdup(home->path) : NULL;
    for (unsigned i = 1; i < record->parameters->len; i += 2) {
        g_autofree char *value = record->parameters->pdata[i];
        record->parameters->pdata[i] = value ? public_text_screen(self->public_text, value, record) : NULL;
    }
    if (!verdict_is_failure(record->verdict)) {
        g_clear_pointer(&record->output, g_free);
    }
    shorten_output(record);

    const char *input = record->input ? path_below(record->input, self->job->options->root) : NULL;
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
    return !disk_is_full(self->job->options->root) ||
           fail_at(error, self->job->options->root, 0, "the disk is full; make room, then give --resume");
}

static void show_progress(const Recorder *self) {
    feedback_progress(self->job->feedback, "Testing", self->done,
                      self->expected >= self->done ? self->expected : 0);
}

/* One endless loop may hang hundreds of tests for a minute each, and a few of them tell as much as all. */
static bool bear_hang(Recorder *self, const TestRecord *record, GError **error) {
    if (record->verdict == VERDICT_TIMED_OUT && record->seconds >= 0.9 * RUN_DEFAULT_TIMEOUT &&
        self->job->options->timeout <= 0) {
        double seconds = (double)(g_get_monotonic_time() - self->started) / G_USEC_PER_SEC;
        self->hangs++;
        self->has_given_up |= self->hangs >= MOST_HANGS && self->hangs * RUN_DEFAULT_TIMEOUT > seconds / 2;
    }
    return !self->has_given_up || fail(error, "too many tests hang");
}

bool recorder_has_given_up(const Recorder *self) {
    return self->has_given_up;
}

static bool add(TestSink *sink, TestRecord *record, GError **error) {
    Recorder *self = (Recorder *)sink;
    /* The test or its probe may have failed for want of space, while our log still has room. */
    if (verdict_is_failure(record->verdict) && !recorder_check_disk(self, error)) {
        return false;
    }
    HOLD(self);
    RecordedTest *earlier = g_hash_table_lookup(self->by_name, record->name);
    if (earlier) {
        earlier->reruns++;
        earlier->passed_rerun |= record->verdict == VERDICT_PASSED;
        return true;
    }
    tidy(self, record);
    recorder_save_catalog(self);
    run_writer_test(self->writer, record);
    remember(self, record, g_get_monotonic_time());
    self->done++;
    show_progress(self);
    return run_writer_commit(self->writer, error) && bear_hang(self, record, error);
}

static void omit(TestSink *sink, const char *name) {
    Recorder *self = (Recorder *)sink;
    HOLD(self);
    g_hash_table_add(self->omitted, g_string_chunk_insert_const(self->strings, name));
}

static void expect(TestSink *sink, unsigned count) {
    Recorder *self = (Recorder *)sink;
    HOLD(self);
    self->expected = self->done + count;
    show_progress(self);
}

TestSink *recorder_sink(Recorder *self, RunWriter *writer) {
    self->writer = writer;
    self->sink = (TestSink){add, omit, expect};
    return &self->sink;
}

void recorder_withdraw_last_crashes(Recorder *self) {
    int64_t recent = g_get_monotonic_time() - LAST_MOMENT_SECONDS * G_TIME_SPAN_SECOND;
    unsigned kept = 0;
    for (; kept < self->tests->len; kept++) {
        const RecordedTest *test = self->tests->pdata[kept];
        if (test->ended && test->ended > recent && test->verdict == VERDICT_CRASHED) {
            break;
        }
    }
    g_hash_table_remove_all(self->by_name);
    g_ptr_array_set_size(self->tests, (int)kept);
    run_writer_drop_tests_from(self->writer, kept);
    run_writer_commit(self->writer, NULL);
}

static bool resume_test(TestRecord *record, void *self, GError **error G_GNUC_UNUSED) {
    remember(self, record, 0);
    return true;
}

bool recorder_resume(Recorder *self, StoredRun *run, TestSelection *tests, GError **error) {
    self->saved_files = run->files->len;
    self->saved_lines = run->lines->len;
    self->saved_branches = run->branches->len;
    bool ok =
        catalog_resume(self->job->catalog, run, error) && stored_run_visit(run, resume_test, self, error);
    for (unsigned i = 0; i < self->tests->len; i++) {
        selection_remove(tests, ((const RecordedTest *)self->tests->pdata[i])->name);
    }
    return ok;
}

const GPtrArray *recorder_tests(const Recorder *self) {
    return self->tests;
}

bool recorder_has_omitted(const Recorder *self, const char *name) {
    return g_hash_table_contains(self->omitted, name);
}

RecorderTotals recorder_totals(const Recorder *self) {
    RecorderTotals totals = {.recorded = self->tests->len, .omitted = g_hash_table_size(self->omitted)};
    for (unsigned i = 0; i < self->tests->len; i++) {
        const RecordedTest *test = self->tests->pdata[i];
        totals.by_verdict[test->verdict]++;
        totals.failed += verdict_is_failure(test->verdict);
    }
    return totals;
}
