/* A test fails by crashing or hanging, by its status, or by the first line of its output that differs. */
#include "runners/native/inputs/judge.h"

#include "base/input.h"
#include "base/strings.h"

#include <string.h>

enum { SHOWN_CHARACTERS = 100 };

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

bool judge(const TestCase *test, const Execution *actual, const Execution *reference, Case *result,
           GError **error) {
    int status = reference ? reference->end.status : test->status;
    if ((test->is_program && actual->end.status == AUTOMAKE_SKIP_STATUS) ||
        (reference && (reference->end.signal || reference->end.timed_out))) {
        result->verdict = VERDICT_SKIPPED;
    } else if (actual->end.timed_out) {
        result->verdict = VERDICT_TIMED_OUT;
    } else if (actual->end.signal ||
               (actual->sanitizer && (actual->end.status != status || test_case_compares_output(test)))) {
        result->verdict = VERDICT_CRASHED;
        result->reason = actual->end.signal && !is_fault(actual->end.signal)
                             ? g_strdup(g_strsignal(actual->end.signal))
                             : NULL;
    } else if (status != ANY_STATUS && actual->end.status != status) {
        result->verdict = VERDICT_FAILED;
        result->reason = status != 0
                             ? g_strdup_printf("exit status %d, expected %d", actual->end.status, status)
                         : !*result->output ? g_strdup_printf("exit status %d", actual->end.status)
                                            : NULL;
    } else if (test_case_compares_output(test)) {
        g_autoptr(GString) expected = reference ? NULL : expected_output(test, actual->output, error);
        if (!reference && !expected) {
            return false;
        }
        result->reason = difference(actual->output, reference ? reference->output : expected);
        result->verdict = result->reason ? VERDICT_FAILED : VERDICT_PASSED;
    }
    return true;
}
