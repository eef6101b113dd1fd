/* While a run is written its log is never synced: a commit is then two writes to the page cache, which
 * outlive the process. The exclusive lock spares SQLite its shared memory, which network file systems lack.
 */
#include "store/run_writer.h"

#include <unistd.h>

#include "base/pair.h"
#include "store/hit_codec.h"

static const char settings[] = "PRAGMA locking_mode = EXCLUSIVE; PRAGMA synchronous = OFF;"
                               "PRAGMA journal_mode = WAL;";

static const char schema[] =
    "CREATE TABLE properties (key TEXT PRIMARY KEY, value TEXT) WITHOUT ROWID;"
    "CREATE TABLE files (id INTEGER PRIMARY KEY, path TEXT, role INTEGER, sha256 TEXT, modified INTEGER);"
    "CREATE TABLE lines (id INTEGER PRIMARY KEY, file INTEGER, line INTEGER, function TEXT, name TEXT,"
    " changed INTEGER);"
    "CREATE TABLE branches (id INTEGER PRIMARY KEY, line INTEGER, ordinal INTEGER);"
    "CREATE TABLE tests (id INTEGER PRIMARY KEY, name TEXT, verdict INTEGER, seconds REAL, message TEXT,"
    " input TEXT, command TEXT, lines BLOB, branches BLOB, frames BLOB, parameters BLOB);";

/* A new run takes this step too, so that the one which a resumed run of version 1 takes is always tried. */
static const char upgrade_to_2[] =
    "ALTER TABLE tests ADD output TEXT; ALTER TABLE tests ADD file TEXT; ALTER TABLE tests ADD line INTEGER;"
    "ALTER TABLE tests ADD passes_alone INTEGER; PRAGMA user_version = 2;";

typedef enum {
    BEGIN,
    COMMIT,
    SET_PROPERTY,
    ADD_FILE,
    ADD_LINE,
    ADD_BRANCH,
    ADD_TEST,
    SET_ROLE,
    SET_CHANGED,
    SET_VERDICT,
    SET_PASSES_ALONE,
    DROP_TESTS,
    STATEMENT_COUNT
} Statement;

static const char *const statements[STATEMENT_COUNT] = {
    [BEGIN] = "BEGIN",
    [COMMIT] = "COMMIT",
    [SET_PROPERTY] = "REPLACE INTO properties VALUES (?, ?)",
    [ADD_FILE] = "INSERT INTO files VALUES (?, ?, ?, ?, ?)",
    [ADD_LINE] = "INSERT INTO lines VALUES (?, ?, ?, ?, ?, ?)",
    [ADD_BRANCH] = "INSERT INTO branches VALUES (?, ?, ?)",
    [ADD_TEST] = "INSERT INTO tests VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
    [SET_ROLE] = "UPDATE files SET role = ?2 WHERE id = ?1",
    [SET_CHANGED] = "UPDATE lines SET changed = ?2 WHERE id = ?1",
    [SET_VERDICT] = "UPDATE tests SET verdict = ?2 WHERE id = ?1",
    [SET_PASSES_ALONE] = "UPDATE tests SET passes_alone = ?2 WHERE id = ?1",
    [DROP_TESTS] = "DELETE FROM tests WHERE id >= ?1 AND id < ?2",
};

struct RunWriter {
    char *path;
    sqlite3 *database;
    sqlite3_stmt *prepared[STATEMENT_COUNT];
    GError *problem;
    GHashTable *file_ids, *line_ids, *branch_ids; /* to id + 1; the last two by pair_intern */
    uint32_t line_count, test_count;
    unsigned version; /* of the run as it was found; 0 for a new one */
    HitCodec *codec;
    GByteArray *packed;
};

static bool check(RunWriter *self, int status) {
    if (status != SQLITE_OK && status != SQLITE_DONE && !self->problem) {
        int cause = status == SQLITE_FULL ? 0 : sqlite3_system_errno(self->database);
        fail_at(&self->problem, self->path, 0, "cannot save the run: %s",
                cause ? g_strerror(cause) : sqlite3_errmsg(self->database));
    }
    return !self->problem;
}

static bool report(const RunWriter *self, GError **error) {
    return !self->problem || fail(error, "%s", self->problem->message);
}

static void step(RunWriter *self, Statement statement) {
    if (!self->problem) {
        check(self, sqlite3_step(self->prepared[statement]));
        sqlite3_reset(self->prepared[statement]);
    }
}

static void execute(RunWriter *self, Statement statement) {
    if (sqlite3_get_autocommit(self->database)) {
        step(self, BEGIN);
    }
    step(self, statement);
}

static bool execute_script(RunWriter *self, const char *script) {
    return !self->problem && check(self, sqlite3_exec(self->database, script, NULL, NULL, NULL));
}

static void bind_text(sqlite3_stmt *row, int column, const char *text) {
    sqlite3_bind_text(row, column, text, -1, SQLITE_STATIC);
}

static bool count_test(TestRecord *record G_GNUC_UNUSED, void *data, GError **error G_GNUC_UNUSED) {
    ++*(uint32_t *)data;
    return true;
}

static bool recall_ids(RunWriter *self, GError **error) {
    g_autoptr(StoredRun) run = stored_run_open(self->path, error);
    if (!run) {
        return false;
    }
    self->version = run->version;
    uint32_t id;
    for (uint32_t i = 0; i < run->files->len; i++) {
        char *path = g_strdup(g_array_index(run->files, StoredFile, i).path);
        g_hash_table_insert(self->file_ids, path, GUINT_TO_POINTER(i + 1));
    }
    for (; self->line_count < run->lines->len; self->line_count++) {
        StoredLine line = g_array_index(run->lines, StoredLine, self->line_count);
        pair_intern(self->line_ids, line.file, line.line, self->line_count, &id);
    }
    for (uint32_t i = 0; i < run->branches->len; i++) {
        StoredBranch branch = g_array_index(run->branches, StoredBranch, i);
        pair_intern(self->branch_ids, branch.line, branch.ordinal, i, &id);
    }
    return stored_run_visit(run, count_test, &self->test_count, error);
}

RunWriter *run_writer_open(const char *folder, GError **error) {
    g_autoptr(RunWriter) self = g_new(RunWriter, 1);
    g_autofree char *path = g_build_filename(folder, RUN_FILE, NULL);
    *self = (RunWriter){
        .path = g_canonicalize_filename(path, NULL),
        .file_ids = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
        .line_ids = g_hash_table_new(NULL, NULL),
        .branch_ids = g_hash_table_new(NULL, NULL),
        .codec = hit_codec_new(),
        .packed = g_byte_array_new(),
    };
    bool is_new = !stored_run_exists(folder);
    if (!is_new && !recall_ids(self, error)) {
        return NULL;
    }
    check(self, sqlite3_open_v2(self->path, &self->database,
                                SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE | SQLITE_OPEN_NOMUTEX, NULL));
    execute_script(self, settings);
    if (self->version < 2) {
        g_autofree char *script = g_strdup_printf("BEGIN; PRAGMA application_id = %d; %s %s",
                                                  RUN_APPLICATION_ID, is_new ? schema : "", upgrade_to_2);
        execute_script(self, script);
    }
    for (int i = 0; i < STATEMENT_COUNT && !self->problem; i++) {
        check(self, sqlite3_prepare_v2(self->database, statements[i], -1, &self->prepared[i], NULL));
    }
    return report(self, error) ? g_steal_pointer(&self) : NULL;
}

static void close_database(RunWriter *self) {
    for (int i = 0; i < STATEMENT_COUNT; i++) {
        g_clear_pointer(&self->prepared[i], sqlite3_finalize);
    }
    g_clear_pointer(&self->database, sqlite3_close);
}

void run_writer_free(RunWriter *self) {
    close_database(self);
    g_clear_error(&self->problem);
    g_hash_table_unref(self->file_ids);
    g_hash_table_unref(self->line_ids);
    g_hash_table_unref(self->branch_ids);
    hit_codec_free(self->codec);
    g_byte_array_unref(self->packed);
    g_free(self->path);
    g_free(self);
}

void run_writer_set_property(RunWriter *self, const char *key, const char *value) {
    bind_text(self->prepared[SET_PROPERTY], 1, key);
    bind_text(self->prepared[SET_PROPERTY], 2, value);
    execute(self, SET_PROPERTY);
}

uint32_t run_writer_file(RunWriter *self, const StoredFile *file) {
    void *known = g_hash_table_lookup(self->file_ids, file->path);
    uint32_t id = known ? GPOINTER_TO_UINT(known) - 1 : g_hash_table_size(self->file_ids);
    if (!known) {
        g_hash_table_insert(self->file_ids, g_strdup(file->path), GUINT_TO_POINTER(id + 1));
        sqlite3_stmt *row = self->prepared[ADD_FILE];
        sqlite3_bind_int64(row, 1, id);
        bind_text(row, 2, file->path);
        sqlite3_bind_int(row, 3, file->role);
        bind_text(row, 4, file->sha256);
        sqlite3_bind_int64(row, 5, file->modified);
        execute(self, ADD_FILE);
    }
    return id;
}

uint32_t run_writer_line(RunWriter *self, const StoredLine *line) {
    uint32_t id = self->line_count;
    if (line->name || pair_intern(self->line_ids, line->file, line->line, self->line_count, &id)) {
        sqlite3_stmt *row = self->prepared[ADD_LINE];
        sqlite3_bind_int64(row, 1, self->line_count++);
        if (line->file == NO_FILE) {
            sqlite3_bind_null(row, 2);
        } else {
            sqlite3_bind_int64(row, 2, line->file);
        }
        sqlite3_bind_int64(row, 3, line->line);
        bind_text(row, 4, line->function);
        bind_text(row, 5, line->name);
        sqlite3_bind_int64(row, 6, line->changed);
        execute(self, ADD_LINE);
    } else if (line->changed) {
        run_writer_set_changed(self, id, line->changed);
    }
    return id;
}

uint32_t run_writer_branch(RunWriter *self, StoredBranch branch) {
    uint32_t id;
    if (pair_intern(self->branch_ids, branch.line, branch.ordinal, g_hash_table_size(self->branch_ids),
                    &id)) {
        sqlite3_bind_int64(self->prepared[ADD_BRANCH], 1, id);
        sqlite3_bind_int64(self->prepared[ADD_BRANCH], 2, branch.line);
        sqlite3_bind_int64(self->prepared[ADD_BRANCH], 3, branch.ordinal);
        execute(self, ADD_BRANCH);
    }
    return id;
}

static void update(RunWriter *self, Statement statement, uint32_t id, int64_t value) {
    sqlite3_bind_int64(self->prepared[statement], 1, id);
    sqlite3_bind_int64(self->prepared[statement], 2, value);
    execute(self, statement);
}

void run_writer_set_role(RunWriter *self, uint32_t file, FileRole role) {
    update(self, SET_ROLE, file, role);
}

void run_writer_set_changed(RunWriter *self, uint32_t line, int64_t changed) {
    update(self, SET_CHANGED, line, changed);
}

void run_writer_set_verdict(RunWriter *self, uint32_t test, Verdict verdict) {
    update(self, SET_VERDICT, test, verdict);
}

void run_writer_mark_passes_alone(RunWriter *self, uint32_t test) {
    update(self, SET_PASSES_ALONE, test, true);
}

void run_writer_drop_tests_from(RunWriter *self, uint32_t test) {
    update(self, DROP_TESTS, test, self->test_count);
    self->test_count = test;
}

static void bind_hits(RunWriter *self, int column, const GArray *hits, uint32_t limit) {
    hit_codec_pack(self->codec, hits, limit, self->packed);
    sqlite3_bind_blob(self->prepared[ADD_TEST], column, self->packed->data, (int)self->packed->len,
                      SQLITE_TRANSIENT);
}

uint32_t run_writer_test(RunWriter *self, const TestRecord *record) {
    g_autoptr(GString) frames = g_string_new(NULL);
    for (unsigned i = 0; i < record->frames->len; i++) {
        const TestFrame *frame = record->frames->pdata[i];
        g_string_append_len(frames, frame->path, (gssize)strlen(frame->path) + 1);
        g_string_append_printf(frames, "%u", frame->line);
        g_string_append_c(frames, '\0');
        g_string_append(frames, frame->function ? frame->function : "");
        g_string_append_c(frames, '\0');
    }
    g_autoptr(GString) parameters = g_string_new(NULL);
    for (unsigned i = 0; i < record->parameters->len; i++) {
        g_string_append(parameters, record->parameters->pdata[i] ? record->parameters->pdata[i] : "");
        g_string_append_c(parameters, '\0');
    }
    sqlite3_stmt *row = self->prepared[ADD_TEST];
    sqlite3_bind_int64(row, 1, self->test_count);
    bind_text(row, 2, record->name);
    sqlite3_bind_int(row, 3, record->verdict);
    sqlite3_bind_double(row, 4, record->seconds);
    bind_text(row, 5, record->message);
    bind_text(row, 6, record->input);
    bind_text(row, 7, record->command);
    bind_hits(self, 8, record->lines, self->line_count);
    bind_hits(self, 9, record->branches, g_hash_table_size(self->branch_ids));
    sqlite3_bind_blob(row, 10, frames->str, (int)frames->len, SQLITE_STATIC);
    sqlite3_bind_blob(row, 11, parameters->str, (int)parameters->len, SQLITE_STATIC);
    bind_text(row, 12, record->output);
    bind_text(row, 13, record->file);
    sqlite3_bind_int64(row, 14, record->line);
    sqlite3_bind_int(row, 15, record->passes_alone);
    execute(self, ADD_TEST);
    return self->test_count++;
}

typedef struct {
    RunWriter *writer;
    const uint32_t *line_ids, *branch_ids; /* ours, by those of the other run */
    TestFilter keep;
    void *data;
} Copy;

static void renumber(GArray *hits, const uint32_t *ids) {
    for (unsigned i = 0; i < hits->len; i++) {
        Hit *hit = &g_array_index(hits, Hit, i);
        hit->id = ids[hit->id];
    }
}

static bool copy_test(TestRecord *record, void *data, GError **error) {
    Copy *copy = data;
    if (copy->keep(record, copy->data)) {
        renumber(record->lines, copy->line_ids);
        renumber(record->branches, copy->branch_ids);
        run_writer_test(copy->writer, record);
    }
    return report(copy->writer, error);
}

bool run_writer_copy(RunWriter *self, StoredRun *from, const bool *skipped, TestFilter keep, void *data,
                     GError **error) {
    g_autofree uint32_t *file_ids = g_new(uint32_t, from->files->len);
    for (uint32_t i = 0; i < from->files->len; i++) {
        const StoredFile *file = &g_array_index(from->files, StoredFile, i);
        file_ids[i] = skipped && skipped[i] ? NO_FILE : run_writer_file(self, file);
        /* That a file holds tests may show only in the run that executed them. */
        if (file_ids[i] != NO_FILE && file->role == ROLE_TEST) {
            run_writer_set_role(self, file_ids[i], ROLE_TEST);
        }
    }
    g_autofree uint32_t *line_ids = g_new(uint32_t, from->lines->len);
    for (uint32_t i = 0; i < from->lines->len; i++) {
        StoredLine line = g_array_index(from->lines, StoredLine, i);
        bool is_skipped = line.file != NO_FILE && file_ids[line.file] == NO_FILE;
        line.file = line.file == NO_FILE ? NO_FILE : file_ids[line.file];
        line_ids[i] = is_skipped ? HIT_IGNORED : run_writer_line(self, &line);
    }
    g_autofree uint32_t *branch_ids = g_new(uint32_t, from->branches->len);
    for (uint32_t i = 0; i < from->branches->len; i++) {
        StoredBranch branch = g_array_index(from->branches, StoredBranch, i);
        branch.line = line_ids[branch.line];
        branch_ids[i] = branch.line == HIT_IGNORED ? HIT_IGNORED : run_writer_branch(self, branch);
    }
    return stored_run_visit(from, copy_test, &(Copy){self, line_ids, branch_ids, keep, data}, error);
}

bool run_writer_commit(RunWriter *self, GError **error) {
    if (!sqlite3_get_autocommit(self->database)) {
        step(self, COMMIT);
    }
    return report(self, error);
}

bool run_writer_finish(RunWriter *self, GError **error) {
    run_writer_set_property(self, "finished", "yes");
    step(self, COMMIT);
    /* A journal on disk, if a kill left it, would bar every reader. */
    execute_script(self, "PRAGMA synchronous = NORMAL; PRAGMA journal_mode = MEMORY;");
    close_database(self);
    g_autofree char *index =
        g_strconcat(self->path, "-shm", NULL); /* left by a reader of the unfinished run */
    unlink(index);
    return report(self, error);
}
