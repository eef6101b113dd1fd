/* coverage.py's SQLite database, with a context per test. A database whose contexts do not tell what each
 * test ran looks sound and ranks wrongly, so those are refused. */
#include <sqlite3.h>
#include <string.h>

#include "formats/import/readers.h"

#define REMEDY "pytest --cov --cov-context=test --junitxml=results.xml"

G_DEFINE_AUTOPTR_CLEANUP_FUNC(sqlite3, sqlite3_close)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(sqlite3_stmt, sqlite3_finalize)

typedef struct {
    Coverage *coverage;
    sqlite3 *database;
    char *label; /* the static context, which opens every other; "" where there is none */
    int64_t context, file;
    bool in_test, has_arcs;
} Reader;

static const char *text_at(sqlite3_stmt *row, int column) {
    const char *text = (const char *)sqlite3_column_text(row, column);
    return text ? text : "";
}

static bool each_row(Reader *self, const char *query, void (*read)(Reader *self, sqlite3_stmt *row)) {
    g_autoptr(sqlite3_stmt) row = NULL;
    int status = sqlite3_prepare_v2(self->database, query, -1, &row, NULL);
    while (row && (status = sqlite3_step(row)) == SQLITE_ROW) {
        read(self, row);
    }
    return status == SQLITE_DONE;
}

static void read_label(Reader *self, sqlite3_stmt *row) {
    g_free(self->label);
    self->label = g_strdup(text_at(row, 0));
}

/* A context is "label|test|phase", where only the test is always there. Lines run on import have none. */
static bool select_context(Reader *self, sqlite3_stmt *row) {
    if (sqlite3_column_int64(row, 0) != self->context) {
        self->context = sqlite3_column_int64(row, 0);
        self->file = -1;
        const char *context = text_at(row, 2);
        context += g_str_has_prefix(context, self->label) ? strlen(self->label) : 0;
        g_autofree char *name = g_strdup(context + (*context == '|'));
        char *bar = strrchr(name, '|');
        if (bar && g_strv_contains((const char *const[]){"setup", "run", "teardown", NULL}, bar + 1)) {
            *bar = '\0';
        }
        self->in_test = *name != '\0';
        if (self->in_test) {
            coverage_select_test(self->coverage, name);
        }
    }
    if (self->in_test && sqlite3_column_int64(row, 1) != self->file) {
        self->file = sqlite3_column_int64(row, 1);
        coverage_select_file(self->coverage, text_at(row, 3));
    }
    return self->in_test;
}

static void read_lines(Reader *self, sqlite3_stmt *row) {
    const uint8_t *bits = sqlite3_column_blob(row, 4);
    size_t size = select_context(self, row) ? (size_t)sqlite3_column_bytes(row, 4) : 0;
    for (size_t i = 0; i < size; i++) {
        for (unsigned rest = bits[i]; rest; rest &= rest - 1) {
            coverage_add_line(self->coverage, 8 * i + (size_t)__builtin_ctz(rest), 1);
        }
    }
}

/* A negative line is the way into or out of a function. */
static void read_arc(Reader *self, sqlite3_stmt *row) {
    self->has_arcs = true;
    if (select_context(self, row)) {
        uint32_t from = (uint32_t)MAX(sqlite3_column_int(row, 4), 0);
        uint32_t to = (uint32_t)MAX(sqlite3_column_int(row, 5), 0);
        coverage_add_line(self->coverage, from, 1);
        coverage_add_line(self->coverage, to, 1);
        coverage_add_branch(self->coverage, from, to, 1);
    }
}

static bool read_tables(Reader *self) {
#define ROWS(columns, table)                                                                                 \
    "SELECT context_id, file_id, context, path, " columns " FROM " table                                     \
    " CROSS JOIN context ON context.id = context_id CROSS JOIN file ON file.id = file_id"
    return each_row(
               self,
               "SELECT label FROM (SELECT min(context) AS label FROM context) WHERE NOT EXISTS (SELECT 1 "
               "FROM context WHERE substr(context || '|', 1, length(label) + 1) != label || '|')",
               read_label) &&
           each_row(self, ROWS("numbits", "line_bits"), read_lines) &&
           each_row(self, ROWS("fromno, tono", "arc"), read_arc);
#undef ROWS
}

/* The sysmon core reports a line once in each process. So no line has two tests, or, with several workers,
 * the counts pile up at the number of workers although there are far more tests. */
static bool has_only_first_hits(const Reader *self, guint first_trace) {
    enum { MAX_WORKERS = 16, TESTS_PER_WORKER = 10, PILE_SHARE = 10 };
    const Coverage *coverage = self->coverage;
    g_autofree uint32_t *tests = g_new0(uint32_t, coverage->places->len);
    g_autofree uint32_t *last_test = g_new0(uint32_t, coverage->places->len);
    size_t most = 0;
    size_t reaching[MAX_WORKERS + 1] = {0};
    for (guint t = first_trace; t < coverage->traces->len; t++) {
        const GArray *hits = ((const Trace *)coverage->traces->pdata[t])->hits;
        for (guint i = 0; i < hits->len; i++) {
            uint32_t place = g_array_index(hits, PlaceHit, i).place;
            bool is_arc = g_array_index(coverage->places, CoveredPlace, place).branch;
            if (is_arc == self->has_arcs && last_test[place] != t + 1) {
                last_test[place] = t + 1;
                if (++tests[place] > MAX_WORKERS) {
                    return false;
                }
                reaching[tests[place]]++;
                most = MAX(most, tests[place]);
            }
        }
    }
    size_t test_count = coverage->traces->len - first_trace;
    return most == 1 ? test_count > 1
                     : test_count >= most * TESTS_PER_WORKER && reaching[most] * PILE_SHARE > reaching[1];
}

bool coveragepy_read(Coverage *coverage, const char *path, GError **error) {
    g_autoptr(sqlite3) database = NULL;
    /* SQLite would take a relative path such as "file:x" for a URI. */
    g_autofree char *absolute = g_canonicalize_filename(path, NULL);
    sqlite3_open_v2(absolute, &database, SQLITE_OPEN_READONLY | SQLITE_OPEN_NOMUTEX, NULL);
    sqlite3_db_config(database, SQLITE_DBCONFIG_ENABLE_VIEW, 0, NULL);
    sqlite3_db_config(database, SQLITE_DBCONFIG_TRUSTED_SCHEMA, 0, NULL);
    guint first_trace = coverage->traces->len;
    Reader self = {coverage, database, g_strdup(""), .context = -1};
    bool is_read = read_tables(&self);
    g_free(self.label);
    if (!is_read) {
        return fail_at(
            error, path, 0,
            "the database is truncated, damaged or not coverage.py's (%s); write it again with: " REMEDY,
            sqlite3_errmsg(database));
    }
    if (coverage->traces->len == first_trace) {
        return fail_at(
            error, path, 0,
            "it has no contexts, so it does not tell which test ran which line; use 'faultline run', "
            "or: COVERAGE_CORE=ctrace " REMEDY);
    }
    return coverage->trusts_contexts || !has_only_first_hits(&self, first_trace) ||
           fail_at(
               error, path, 0,
               "each line is credited only to the first test that ran it, as coverage.py's sysmon core does; "
               "use 'faultline run', or: COVERAGE_CORE=ctrace " REMEDY
               ". If your tests really share so few lines, add --trust-contexts");
}
