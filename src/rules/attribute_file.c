/* Joins the rows of a CSV or ARFF file to tests. */
#include "rules/attribute_file.h"

#include <string.h>

#include "base/words.h"
#include "formats/arff.h"
#include "spectrum/test_name.h"
#include "table/csv.h"

typedef struct {
    const AttributeFile *file;
    size_t rows, columns;
    GHashTable *tests; /* by name: index + 1, or SET_ASIDE */
} Join;

#define SET_ASIDE UINT32_MAX

static const char *cell(const Join *self, size_t row, size_t column) {
    if (self->file->sheet) {
        return sheet_cell(self->file->sheet, row, column);
    }
    const Column *typed = table_column(self->file->arff, column);
    return typed->kind == COLUMN_NUMERIC || column_is_missing(typed, row)
               ? ""
               : column_label(typed, typed->codes[row]);
}

static char *composed(const char *name) {
    char *normal = g_str_is_ascii(name) ? NULL : g_utf8_normalize(name, -1, G_NORMALIZE_NFC);
    return normal ? normal : g_strdup(name);
}

static GHashTable *index_tests(const Spectrum *spectrum) {
    GHashTable *tests = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (uint32_t i = 0; i < spectrum->set_aside_count; i++) {
        g_hash_table_insert(tests, composed(spectrum->set_aside[i].name), GUINT_TO_POINTER(SET_ASIDE));
    }
    for (uint32_t i = 0; i < spectrum->test_count; i++) {
        g_hash_table_insert(tests, composed(spectrum->tests[i].name), GUINT_TO_POINTER(i + 1));
    }
    return tests;
}

static uint32_t find_test(const Join *self, const char *name) {
    g_autofree char *key = composed(name);
    return GPOINTER_TO_UINT(g_hash_table_lookup(self->tests, key));
}

/* The column that names the most tests, judged on a spread of rows if that finds any; or -1. */
static int find_names(const Join *self, size_t stride) {
    int best = -1;
    size_t most = 0;
    for (size_t column = 0; column < self->columns; column++) {
        g_autoptr(GHashTable) named = g_hash_table_new(NULL, NULL);
        for (size_t row = 0; row < self->rows; row += stride) {
            uint32_t test = find_test(self, cell(self, row, column));
            if (test) {
                g_hash_table_add(named, GUINT_TO_POINTER(test));
            }
        }
        if (g_hash_table_size(named) > most) {
            most = g_hash_table_size(named);
            best = (int)column;
        }
    }
    return best < 0 && stride > 1 ? find_names(self, 1) : best;
}

static bool same_rows(const Join *self, size_t a, size_t b) {
    for (size_t column = 0; self->file->sheet && column < self->columns; column++) {
        if (strcmp(cell(self, a, column), cell(self, b, column)) != 0) {
            return false;
        }
    }
    return self->file->sheet != NULL;
}

/* Fills in the row of each test. */
static bool match_rows(const Join *self, size_t names, const Spectrum *spectrum, size_t *rows,
                       Feedback *feedback, GError **error) {
    size_t surplus = 0, missing = 0;
    const char *first_surplus = NULL, *first_missing = NULL;
    for (size_t test = 0; test < spectrum->test_count; test++) {
        rows[test] = TABLE_NO_ROW;
    }
    for (size_t row = 0; row < self->rows; row++) {
        const char *name = cell(self, row, names);
        uint32_t test = find_test(self, name);
        if (test == 0) {
            first_surplus = surplus++ ? first_surplus : name;
        }
        if (test == 0 || test == SET_ASIDE) {
            continue;
        }
        if (rows[test - 1] != TABLE_NO_ROW && !same_rows(self, rows[test - 1], row)) {
            return fail_at(error, self->file->path,
                           self->file->sheet ? sheet_line(self->file->sheet, row) : 0,
                           "the test \"%s\" has a second row; keep one", name);
        }
        rows[test - 1] = row;
    }
    for (size_t test = 0; test < spectrum->test_count; test++) {
        const char *name = spectrum->tests[test].name;
        rows[test] = rows[find_test(self, name) - 1]; /* tests of one name share its row */
        if (rows[test] == TABLE_NO_ROW) {
            first_missing = missing++ ? first_missing : name;
        }
    }
    if (surplus) {
        feedback_warn(feedback, "%s: ignored %zu row%s that no test has the name of, such as \"%s\"",
                      self->file->path, surplus, plural(surplus), first_surplus);
    }
    if (missing) {
        feedback_warn(feedback, "%s: no row for %zu test%s, such as \"%s\"; the attributes count as unknown",
                      self->file->path, missing, plural(missing), first_missing);
    }
    return true;
}

static bool names_an_outcome(const char *name) {
    static const char *const names[] = {
        "outcome", "verdict",    "result", "status",   "class",   "exit",    "exitcode", "returncode",
        "message", "stacktrace", "error",  "duration", "runtime", "elapsed", "rc",       NULL};
    g_autofree char *words = test_name_words(name);
    g_auto(GStrv) each = g_strsplit(words, " ", -1);
    bool named = test_name_gives_verdict(name);
    for (char **word = each; *word; word++) {
        named |= g_strv_contains(names, *word);
    }
    return named && !strstr(words, "expect");
}

/* A column may well predict every failure; it is dropped only if it also looks like a record of the outcome.
 */
static bool restates_verdict(const Column *column, const Spectrum *spectrum) {
    bool named = names_an_outcome(column->name), worded = false;
    for (guint code = 0; column->labels && code < column->labels->len && column->labels->len <= 8; code++) {
        worded |=
            strlen(column->labels->pdata[code]) > 1 && word_verdict(column->labels->pdata[code]) == WORD_FAIL;
    }
    if (!named && !worded) {
        return false;
    }
    if (named && worded) {
        return true;
    }
    /* The passing tests share one value (0, "ok", nothing), which no failing test has. */
    double passing = 0;
    bool seen = false;
    for (Outcome outcome = OUTCOME_PASS; outcome <= OUTCOME_FAIL; outcome++) {
        for (size_t test = 0; test < column->rows; test++) {
            if (spectrum->tests[test].outcome != outcome) {
                continue;
            }
            double value = column_is_missing(column, test) ? -G_MAXDOUBLE
                           : column->labels                ? column->codes[test]
                                                           : column->numbers[test];
            passing = seen ? passing : value;
            seen = true;
            if ((value == passing) != (outcome == OUTCOME_PASS)) {
                return false;
            }
        }
    }
    return true;
}

/* Every cell as it was written. */
static Column *text_column(const Sheet *sheet, size_t column, const size_t *rows, size_t count) {
    g_autofree const char **texts = g_new(const char *, count + 1);
    for (size_t i = 0; i < count; i++) {
        texts[i] = rows[i] == TABLE_NO_ROW || strcmp(sheet_cell(sheet, rows[i], column), "?") == 0
                       ? NULL
                       : sheet_cell(sheet, rows[i], column);
    }
    return column_from_texts(sheet_name(sheet, column), texts, count);
}

static Table *select_rows(const Join *self, const size_t *rows, size_t count, bool raw, GError **error) {
    if (self->file->sheet && !raw) {
        return sheet_select(self->file->sheet, rows, count, error);
    }
    Table *table = table_new(count);
    for (size_t i = 0; i < self->columns; i++) {
        Column *column = self->file->sheet ? sheet_to_column(self->file->sheet, i, rows, count, NULL)
                                           : column_select(table_column(self->file->arff, i), rows, count);
        if (self->file->sheet && (!column || column->kind == COLUMN_NOMINAL)) {
            column_free(column); /* as a raw value, an empty cell is an empty text */
            column = text_column(self->file->sheet, i, rows, count);
        }
        table_add(table, column);
    }
    return table;
}

static bool is_arff(const char *path) {
    return g_regex_match_simple("\\.arff(\\.gz|\\.zst)?$", path, G_REGEX_CASELESS | G_REGEX_RAW, 0);
}

AttributeFile *attribute_file_read(const char *path, GError **error) {
    bool as_arff = is_arff(path);
    Table *arff = as_arff ? arff_read(path, error) : NULL;
    Sheet *sheet = as_arff ? NULL : csv_read(path, "test", error);
    if (!arff && !sheet) {
        return NULL;
    }
    AttributeFile *self = g_new(AttributeFile, 1);
    *self = (AttributeFile){g_strdup(path), sheet, arff};
    return self;
}

void attribute_file_free(AttributeFile *self) {
    g_free(self->path);
    sheet_free(self->sheet);
    table_free(self->arff);
    g_free(self);
}

Table *attribute_file_join(const AttributeFile *self, const Spectrum *spectrum, bool raw, Feedback *feedback,
                           GError **error) {
    const char *path = self->path;
    const Sheet *sheet = self->sheet;
    g_autoptr(GHashTable) tests = index_tests(spectrum);
    Join join = {self, sheet ? sheet_rows(sheet) : self->arff->rows,
                 sheet ? sheet_columns(sheet) : table_width(self->arff), tests};
    int names = find_names(&join, join.rows / 200 + 1);
    if (names < 0) {
        fail_at(error, path, sheet && join.rows ? sheet_line(sheet, 0) : 0,
                "no row matches a test; one column must hold the names of the tests, such as \"%s\"",
                spectrum->test_count ? spectrum->tests[0].name : "");
        return NULL;
    }
    g_autofree size_t *rows = g_new(size_t, spectrum->test_count + 1);
    Table *table = match_rows(&join, (size_t)names, spectrum, rows, feedback, error)
                       ? select_rows(&join, rows, spectrum->test_count, raw, error)
                       : NULL;
    for (guint i = table ? table->columns->len : 0; i-- > 0;) {
        const Column *column = table_column(table, i);
        bool is_key = i == (guint)names || !*column->name; /* without a name, it numbers the rows */
        bool verdict = !is_key && restates_verdict(column, spectrum);
        if (verdict) {
            feedback_remark(feedback, "%s: left out the column \"%s\", which restates the verdict", path,
                            column->name);
        }
        if (is_key || verdict) {
            g_ptr_array_remove_index(table->columns, i);
        }
    }
    return table;
}
