/* The rules are CTest's, of which those of Meson and of suites of inputs are special cases. */
#include "runners/native/inputs/judge.h"

#include "base/input.h"
#include "base/strings.h"

#include <string.h>

enum { MESSAGE_LINES = 8, SHOWN_CHARACTERS = 100 };

static bool matches(const GRegex *pattern, const GString *output) {
    return pattern && g_regex_match_full(pattern, output->str, (gssize)output->len, 0, 0, NULL, NULL);
}

static bool any_matches(const GPtrArray *patterns, const GString *output) {
    bool found = false;
    for (unsigned i = 0; i < patterns->len && !found; i++) {
        found = matches(patterns->pdata[i], output);
    }
    return found;
}

static const char *line_start(const char *text, const char *at) {
    while (at > text && at[-1] != '\n') {
        at--;
    }
    return at;
}

/* What the output says of the failure: a sanitizer's summary or a framework's first complaint, else its end.
 */
static char *excerpt(const GString *output) {
    static const struct {
        const char *mark;
        int lines;
    } marks[] = {
        {"SUMMARY: ", 1},
        {": Failure\n", MESSAGE_LINES},
        {": FAILED:", MESSAGE_LINES},
        {": ERROR: ", 2},
        {": FATAL ERROR: ", 2},
        {"error: in \"", 1},
        {": Assertion `", 1},
        {":FAIL", 1},
        {"[  ERROR   ]", 2},
        {"not ok ", 1},
    };
    const char *start = NULL, *end = output->str + output->len;
    int lines = MESSAGE_LINES;
    for (size_t i = 0; i < G_N_ELEMENTS(marks) && !start; i++) {
        start = memmem(output->str, output->len, marks[i].mark, strlen(marks[i].mark));
        lines = start ? marks[i].lines : lines;
    }
    for (int back = start ? 0 : MESSAGE_LINES / 2; back > 0; back--) {
        start = line_start(output->str, MAX((start ? start : end) - 1, output->str));
    }
    const char *stop = start = line_start(output->str, start);
    /* GoogleTest's and Catch2's rulers close a complaint. */
    while (lines-- > 0 && stop < end &&
           (stop == start || !(g_str_has_prefix(stop, "[  FAILED") || g_str_has_prefix(stop, "=====")))) {
        const char *newline = memchr(stop, '\n', (size_t)(end - stop));
        stop = newline ? newline + 1 : end;
    }
    g_autoptr(GRegex) ruler = g_regex_new("^[-=*_~#]{8,}$\\n?", G_REGEX_RAW | G_REGEX_MULTILINE, 0, NULL);
    g_autofree char *text = g_strndup(start, (size_t)(stop - start));
    return g_strstrip(g_regex_replace_literal(ruler, text, -1, 0, "", 0, NULL));
}

static char *quote_line(const char *text, size_t start, size_t size) {
    return start >= size
               ? g_strdup("the end")
               : g_strdup_printf("\"%.*s\"", (int)MIN(strcspn(text + start, "\n"), SHOWN_CHARACTERS),
                                 text + start);
}

/* NULL if the texts are equal. */
static char *difference(const GString *actual, const GString *expected) {
    if (g_string_equal(actual, expected)) {
        return NULL;
    }
    size_t line = 1, start = 0;
    for (size_t i = 0; i < MIN(actual->len, expected->len) && actual->str[i] == expected->str[i]; i++) {
        if (actual->str[i] == '\n') {
            line++;
            start = i + 1;
        }
    }
    g_autofree char *wanted = quote_line(expected->str, start, expected->len);
    g_autofree char *found = quote_line(actual->str, start, actual->len);
    return g_strdup_printf("line %zu of the output: expected %s, got %s", line, wanted, found);
}

/* Undoes what an editor or a spreadsheet does to a text, unless the program does the same. */
static GString *expected_output(const TestCase *test, const GString *actual, GError **error) {
    size_t size = test->expected_text ? strlen(test->expected_text) : 0;
    g_autofree char *read = test->expected_text ? NULL : input_read_all(test->expected_file, &size, error);
    if (!read && !test->expected_text) {
        return NULL;
    }
    GString *text = g_string_new_len(read ? read : test->expected_text, (gssize)size);
    if (!bom_length(actual->str, actual->len)) {
        g_string_erase(text, 0, (gssize)bom_length(text->str, text->len));
    }
    if (!memchr(actual->str, '\r', actual->len)) {
        size_t kept = 0;
        for (size_t i = 0; i < text->len; i++) {
            text->str[kept] = text->str[i];
            kept += text->str[i] != '\r' || text->str[i + 1] != '\n';
        }
        g_string_truncate(text, kept);
    }
    if (actual->len == text->len + 1 && actual->str[text->len] == '\n' &&
        !g_str_has_suffix(text->str, "\n")) {
        g_string_append_c(text, '\n');
    }
    return text;
}

/* Sets `complaint` to why a command that ran to its end has failed, or leaves it NULL. */
static bool find_fault(const TestCase *test, const Execution *actual, const Execution *reference,
                       char **complaint, GError **error) {
    const TestSettings *settings = test->settings;
    int status = reference ? reference->end.status : test->status;
    if (any_matches(settings->fail_patterns, actual->output)) {
        *complaint = g_strdup("the output matches a pattern of failure");
    } else if (settings->pass_patterns->len > 0) {
        bool found = any_matches(settings->pass_patterns, actual->output);
        *complaint = found ? NULL : g_strdup("the output lacks the expected pattern");
    } else if (status != ANY_STATUS && actual->end.status != status) {
        *complaint = status == 0 ? g_strdup_printf("exit status %d", actual->end.status)
                                 : g_strdup_printf("exit status %d, expected %d", actual->end.status, status);
    } else if (reference) {
        *complaint = difference(actual->output, reference->output);
    } else if (test_case_compares_output(test)) {
        g_autoptr(GString) expected = expected_output(test, actual->output, error);
        if (!expected) {
            return false;
        }
        *complaint = difference(actual->output, expected);
    }
    return true;
}

static bool is_skipped(const TestCase *test, const Execution *actual, const Execution *reference) {
    return (actual->end.status == test->settings->skip_status && !actual->end.signal) ||
           any_matches(test->settings->skip_patterns, actual->output) ||
           matches(test->skipped, actual->output) ||
           (reference && (reference->end.signal || reference->end.timed_out));
}

bool judge(const TestCase *test, const Execution *actual, const Execution *reference, TestRecord *record,
           GError **error) {
    const TestSettings *settings = test->settings;
    g_autofree char *complaint = NULL;
    bool crashed = actual->end.signal || (actual->sanitizer && test_case_compares_output(test));
    if (is_skipped(test, actual, reference) || (crashed && settings->known_bug && !actual->end.timed_out)) {
        record->verdict = VERDICT_SKIPPED;
    } else if (actual->end.timed_out) {
        record->verdict = VERDICT_TIMED_OUT;
    } else if (crashed) {
        record->verdict = VERDICT_CRASHED;
        complaint = g_strdup(actual->end.signal ? g_strsignal(actual->end.signal) : "a sanitizer's error");
    } else if (!find_fault(test, actual, reference, &complaint, error)) {
        return false;
    } else if (settings->must_fail) {
        record->verdict = !complaint            ? VERDICT_FAILED
                          : settings->known_bug ? VERDICT_SKIPPED
                                                : VERDICT_PASSED;
        g_free(complaint);
        complaint = g_strdup("it should have failed");
    } else {
        record->verdict = !complaint ? VERDICT_PASSED : actual->sanitizer ? VERDICT_CRASHED : VERDICT_FAILED;
    }
    if (complaint && verdict_is_failure(record->verdict)) {
        g_autofree char *said = excerpt(test_case_compares_output(test) ? actual->errors : actual->output);
        /* A test's own words say more than its status does. */
        bool obvious = !*said || (g_str_has_prefix(complaint, "exit status") && !strchr(complaint, ','));
        record->message =
            obvious ? g_strdup(*said ? said : complaint) : g_strconcat(complaint, "\n", said, NULL);
    }
    return true;
}
