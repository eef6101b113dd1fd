/* The reading side of the run store. A run may come from another machine, so nothing in it is trusted. */
#include "store/stored_run.h"

#include <stdlib.h>
#include <sys/stat.h>

#include "store/hit_codec.h"

static char *file_of(const char *path) {
    return g_file_test(path, G_FILE_TEST_IS_DIR) ? g_build_filename(path, RUN_FILE, NULL) : g_strdup(path);
}

bool stored_run_exists(const char *path) {
    g_autofree char *file = file_of(path);
    return g_str_has_suffix(file, ".sqlite") && g_file_test(file, G_FILE_TEST_IS_REGULAR);
}

static bool fail_damaged(const StoredRun *self, const char *cause, GError **error) {
    return fail_at(error, self->path, 0, "the run is damaged (%s); run the tests again", cause);
}

static bool fail_database(const StoredRun *self, GError **error) {
    switch (sqlite3_errcode(self->database)) {
    case SQLITE_BUSY:
        return fail_at(error, self->path, 0, "the run is still being written; wait for it to end");
    case SQLITE_CANTOPEN:
        return fail_at(error, self->path, 0, "cannot open: %s",
                       g_strerror(sqlite3_system_errno(self->database)));
    default:
        return fail_damaged(self, sqlite3_errmsg(self->database), error);
    }
}

/* Takes one row. Returns false if it makes no sense, or with `error` set. */
typedef bool (*RowReader)(StoredRun *self, sqlite3_stmt *row, void *data, GError **error);

static bool read_rows(StoredRun *self, const char *query, RowReader read, void *data, GError **error) {
    g_autoptr(sqlite3_stmt) row = NULL;
    if (sqlite3_prepare_v2(self->database, query, -1, &row, NULL) != SQLITE_OK) {
        return fail_database(self, error);
    }
    int status;
    while ((status = sqlite3_step(row)) == SQLITE_ROW) {
        GError *problem = NULL;
        if (!read(self, row, data, &problem)) {
            if (!problem) {
                return fail_damaged(self, "a row is out of range", error);
            }
            g_propagate_error(error, problem);
            return false;
        }
    }
    return status == SQLITE_DONE || fail_database(self, error);
}

static const char *text_at(sqlite3_stmt *row, int column) {
    return (const char *)sqlite3_column_text(row, column);
}

static const char *kept_at(StoredRun *self, sqlite3_stmt *row, int column) {
    const char *text = text_at(row, column);
    return text ? g_string_chunk_insert_const(self->strings, text) : NULL;
}

static uint32_t number_at(sqlite3_stmt *row, int column) {
    return (uint32_t)sqlite3_column_int64(row, column);
}

static bool read_version(StoredRun *self, sqlite3_stmt *row, void *data G_GNUC_UNUSED, GError **error) {
    if (number_at(row, 0) != RUN_APPLICATION_ID) {
        return fail_at(error, self->path, 0, "this is not a run of faultline");
    }
    self->version = number_at(row, 1);
    return (self->version >= 1 && self->version <= RUN_FORMAT_VERSION) ||
           fail_at(error, self->path, 0, "the run has format %u, and this faultline reads %d; upgrade it",
                   number_at(row, 1), RUN_FORMAT_VERSION);
}

static bool read_property(StoredRun *self, sqlite3_stmt *row, void *data G_GNUC_UNUSED,
                          GError **error G_GNUC_UNUSED) {
    const char *key = kept_at(self, row, 0);
    return key && g_hash_table_insert(self->properties, (char *)key, (char *)kept_at(self, row, 1));
}

static bool read_file(StoredRun *self, sqlite3_stmt *row, void *data G_GNUC_UNUSED,
                      GError **error G_GNUC_UNUSED) {
    StoredFile file = {kept_at(self, row, 1), number_at(row, 2), kept_at(self, row, 3),
                       sqlite3_column_int64(row, 4)};
    g_array_append_val(self->files, file);
    return number_at(row, 0) == self->files->len - 1 && file.path && file.role <= ROLE_EXCLUDED;
}

static bool read_line(StoredRun *self, sqlite3_stmt *row, void *data G_GNUC_UNUSED,
                      GError **error G_GNUC_UNUSED) {
    StoredLine line = {sqlite3_column_type(row, 1) == SQLITE_NULL ? NO_FILE : number_at(row, 1),
                       number_at(row, 2), kept_at(self, row, 3), kept_at(self, row, 4),
                       sqlite3_column_int64(row, 5)};
    g_array_append_val(self->lines, line);
    return number_at(row, 0) == self->lines->len - 1 &&
           (line.file == NO_FILE ? line.name != NULL : line.file < self->files->len);
}

static bool read_branch(StoredRun *self, sqlite3_stmt *row, void *data G_GNUC_UNUSED,
                        GError **error G_GNUC_UNUSED) {
    StoredBranch branch = {number_at(row, 1), number_at(row, 2)};
    g_array_append_val(self->branches, branch);
    return number_at(row, 0) == self->branches->len - 1 && branch.line < self->lines->len;
}

StoredRun *stored_run_open(const char *path, GError **error) {
    g_autoptr(StoredRun) self = g_new(StoredRun, 1);
    *self = (StoredRun){
        .path = file_of(path),
        .files = g_array_new(false, false, sizeof(StoredFile)),
        .lines = g_array_new(false, false, sizeof(StoredLine)),
        .branches = g_array_new(false, false, sizeof(StoredBranch)),
        .properties = g_hash_table_new(g_str_hash, g_str_equal),
        .strings = g_string_chunk_new(16 << 10),
    };
    self->folder = g_path_get_dirname(self->path);
    g_autofree char *absolute = g_canonicalize_filename(self->path, NULL); /* never taken for a URI */
    if (sqlite3_open_v2(absolute, &self->database, SQLITE_OPEN_READONLY | SQLITE_OPEN_NOMUTEX, NULL) !=
        SQLITE_OK) {
        fail_database(self, error);
        return NULL;
    }
    /* A view in place of a table could compute for ever. */
    sqlite3_db_config(self->database, SQLITE_DBCONFIG_ENABLE_VIEW, 0, NULL);
    bool ok = read_rows(self, "SELECT * FROM pragma_application_id, pragma_user_version", read_version, NULL,
                        error) &&
              read_rows(self, "SELECT key, value FROM properties", read_property, NULL, error) &&
              read_rows(self, "SELECT id, path, role, sha256, modified FROM files ORDER BY id", read_file,
                        NULL, error) &&
              read_rows(self, "SELECT id, file, line, function, name, changed FROM lines ORDER BY id",
                        read_line, NULL, error) &&
              read_rows(self, "SELECT id, line, ordinal FROM branches ORDER BY id", read_branch, NULL, error);
    return ok ? g_steal_pointer(&self) : NULL;
}

void stored_run_close(StoredRun *self) {
    sqlite3_close(self->database);
    g_array_unref(self->files);
    g_array_unref(self->lines);
    g_array_unref(self->branches);
    g_hash_table_unref(self->properties);
    g_string_chunk_free(self->strings);
    g_free(self->folder);
    g_free(self->path);
    g_free(self);
}

const char *stored_run_property(const StoredRun *self, const char *key) {
    const char *value = g_hash_table_lookup(self->properties, key);
    return value ? value : "";
}

typedef struct {
    TestVisitor visit;
    void *data;
    HitCodec *codec;
    GArray *lines, *branches; /* lent to each record in turn */
} Visit;

/* Splits a blob of strings that each end in NUL. Returns NULL unless they come in groups of `group`. */
static GPtrArray *strings_at(sqlite3_stmt *row, int column, unsigned group) {
    const char *at = sqlite3_column_blob(row, column);
    size_t size = sqlite3_column_bytes(row, column);
    if (size > 0 && at[size - 1] != '\0') {
        return NULL;
    }
    g_autoptr(GPtrArray) strings = g_ptr_array_new();
    for (size_t done = 0; done < size; done += strlen(at + done) + 1) {
        g_ptr_array_add(strings, (char *)at + done);
    }
    return strings->len % group == 0 ? g_steal_pointer(&strings) : NULL;
}

static bool unpack_at(Visit *visit, sqlite3_stmt *row, int column, uint32_t limit, GArray *hits) {
    const uint8_t *packed = sqlite3_column_blob(row, column);
    return hit_codec_unpack(visit->codec, packed, sqlite3_column_bytes(row, column), limit, hits);
}

static bool read_test(StoredRun *self, sqlite3_stmt *row, void *data, GError **error) {
    Visit *visit = data;
    g_autoptr(TestRecord) record = test_record_new(text_at(row, 0));
    record->verdict = number_at(row, 1);
    record->seconds = sqlite3_column_double(row, 2);
    record->message = g_strdup(text_at(row, 3));
    record->input = g_strdup(text_at(row, 4));
    record->command = g_strdup(text_at(row, 5));
    record->output = g_strdup(text_at(row, 10));
    record->file = g_strdup(text_at(row, 11));
    record->line = number_at(row, 12);
    record->passes_alone = number_at(row, 13) != 0;
    g_array_unref(record->lines);
    g_array_unref(record->branches);
    record->lines = g_array_ref(visit->lines);
    record->branches = g_array_ref(visit->branches);
    g_autoptr(GPtrArray) frames = strings_at(row, 8, 3);
    g_autoptr(GPtrArray) parameters = strings_at(row, 9, 2);
    if (!record->name || record->verdict > VERDICT_FLAKY || !frames || !parameters ||
        !unpack_at(visit, row, 6, self->lines->len, record->lines) ||
        !unpack_at(visit, row, 7, self->branches->len, record->branches)) {
        return false;
    }
    for (unsigned i = 0; i < frames->len; i += 3) {
        const char *function = frames->pdata[i + 2];
        test_record_add_frame(record, frames->pdata[i], strtoul(frames->pdata[i + 1], NULL, 10),
                              *function ? function : NULL);
    }
    for (unsigned i = 0; i < parameters->len; i += 2) {
        test_record_add_parameter(record, parameters->pdata[i], parameters->pdata[i + 1]);
    }
    return visit->visit(record, visit->data, error);
}

bool stored_run_visit(StoredRun *self, TestVisitor visit, void *data, GError **error) {
    g_autoptr(HitCodec) codec = hit_codec_new();
    g_autoptr(GArray) lines = g_array_new(false, false, sizeof(Hit));
    g_autoptr(GArray) branches = g_array_new(false, false, sizeof(Hit));
    g_autofree char *query = g_strdup_printf(
        "SELECT name, verdict, seconds, message, input, command, lines, branches, frames, parameters, %s "
        "FROM tests ORDER BY id",
        self->version == 1 ? "NULL, NULL, 0, 0" : "output, file, line, passes_alone");
    return read_rows(self, query, read_test, &(Visit){visit, data, codec, lines, branches}, error);
}

/* When a regular file was last written, or -1. Unlike the modification time, no tool can set this one back.
 */
static int64_t modified_at(const char *path) {
    struct stat status;
    return stat(path, &status) == 0 && S_ISREG(status.st_mode)
               ? status.st_ctim.tv_sec * INT64_C(1000000000) + status.st_ctim.tv_nsec
               : -1;
}

char *stored_file_stamp(StoredFile *file, const char *path) {
    file->modified = modified_at(path);
    g_autofree char *bytes = NULL;
    size_t size = 0;
    if (file->modified < 0 || !g_file_get_contents(path, &bytes, &size, NULL)) {
        return NULL;
    }
    char *hash = g_compute_checksum_for_data(G_CHECKSUM_SHA256, (const guchar *)bytes, size);
    file->sha256 = hash;
    return hash;
}

bool stored_file_has_changed(const StoredFile *self, const char *root) {
    g_autofree char *path = g_build_filename(root, self->path, NULL);
    if (!self->sha256 || modified_at(path) == self->modified) {
        return false;
    }
    g_autofree char *hash = stored_file_stamp(&(StoredFile){0}, path);
    return g_strcmp0(hash, self->sha256) != 0;
}
