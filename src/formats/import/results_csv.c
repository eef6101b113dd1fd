/* A table of results: a column of test names, and one of outcomes in words or of exit statuses. */
#include <math.h>

#include "formats/import/readers.h"
#include "table/csv.h"

/* The status by which Automake, Meson and many scripts mark a skipped test. */
enum { EXIT_SKIPPED = 77 };

static const char *const name_columns[] = {"test", "name", "test name", "test_name", "testcase", "id", NULL};
static const char *const word_columns[] = {"outcome", "result", "verdict", "status", NULL};
static const char *const exit_columns[] = {"exit",        "exit code", "exit_code",  "exit status",
                                           "exit_status", "exitval",   "returncode", NULL};

static bool read_word(const Sheet *sheet, size_t row, size_t column, Outcome *outcome, GError **error) {
    static const char *const words[][9] = {
        [OUTCOME_PASS] = {"pass", "passed", "ok", "success"},
        [OUTCOME_FAIL] = {"fail", "failed", "failure", "not ok", "error", "crash", "crashed", "timeout"},
        [OUTCOME_SKIP] = {"skip", "skipped", "ignored", "disabled", "xfail", "xfailed", "todo"},
        [OUTCOME_FLAKY] = {"flaky"},
    };
    g_autofree char *word = g_ascii_strdown(sheet_cell(sheet, row, column), -1);
    for (*outcome = 0; *outcome < G_N_ELEMENTS(words); ++*outcome) {
        if (g_strv_contains(words[*outcome], word)) {
            return true;
        }
    }
    return fail_at(error, sheet_path(sheet), sheet_line(sheet, row),
                   "'%s' is no outcome; write pass, fail, skip or flaky, or call a column of exit statuses "
                   "'exit'",
                   sheet_cell(sheet, row, column));
}

static bool read_exit(const Sheet *sheet, size_t row, size_t column, Outcome *outcome, GError **error) {
    double status = 0;
    if (!sheet_number(sheet, row, column, &status, error)) {
        return false;
    }
    *outcome = status == 0 ? OUTCOME_PASS : status == EXIT_SKIPPED ? OUTCOME_SKIP : OUTCOME_FAIL;
    return !isnan(status) || fail_at(error, sheet_path(sheet), sheet_line(sheet, row),
                                     "the exit status is missing; fill it in or remove the row");
}

bool results_csv_read(Results *results, const char *path, GError **error) {
    g_autoptr(Sheet) sheet = csv_read(path, "test", error);
    if (!sheet) {
        return false;
    }
    int names = sheet_find_any(sheet, name_columns);
    int exits = sheet_find_any(sheet, exit_columns);
    int words = sheet_find_any(sheet, word_columns);
    int messages = sheet_find(sheet, "message");
    if (names < 0 || (exits < 0 && words < 0)) {
        return fail_at(error, path, 1,
                       "a table of results needs a header with 'test', and 'outcome' or 'exit'");
    }
    for (size_t row = 0; row < sheet_rows(sheet); row++) {
        TestResult result = {.name = sheet_cell(sheet, row, (size_t)names)};
        if (!*result.name) {
            return fail_at(error, path, sheet_line(sheet, row),
                           "the row names no test; fill it in or remove it");
        }
        if (words >= 0 ? !read_word(sheet, row, (size_t)words, &result.outcome, error)
                       : !read_exit(sheet, row, (size_t)exits, &result.outcome, error)) {
            return false;
        }
        result.message = result.stack = messages < 0 ? NULL : sheet_cell(sheet, row, (size_t)messages);
        results_add(results, result);
    }
    return true;
}
