/* A test's own output may come between its name and its verdict, so the list of failures at the end decides
 * where there is one. rustdoc may print several reports in a row. */
#include "runners/rust/harness.h"

#include <string.h>

static void free_test(void *data) {
    HarnessTest *test = data;
    g_free(test->name);
    g_free(test->output);
    g_free(test);
}

HarnessTest *harness_test(HarnessReport *self, const char *name) {
    HarnessTest *test = g_hash_table_lookup(self->by_name, name);
    if (!test) {
        test = g_new0(HarnessTest, 1);
        test->name = g_strdup(name);
        g_ptr_array_add(self->tests, test);
        g_hash_table_insert(self->by_name, test->name, test);
    }
    return test;
}

static void read_announcements(HarnessReport *self, const char *text) {
    g_autoptr(GRegex) announcement =
        g_regex_new("(?:test (\\S+|\\S.*? - .*?\\(line \\d+\\))( - should panic| - compile(?: fail)?)? "
                    "\\.\\.\\. (ok\\b|FAILED|ignored|bench:)?|"
                    "^(\\S+|\\S.*? - .*?\\(line \\d+\\)): (?:test|benchmark)$)",
                    G_REGEX_RAW | G_REGEX_MULTILINE | G_REGEX_OPTIMIZE, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    for (g_regex_match(announcement, text, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL)) {
        g_auto(GStrv) parts = g_match_info_fetch_all(match);
        unsigned count = g_strv_length(parts);
        HarnessTest *test = harness_test(self, parts[count == 5 ? 4 : 1]);
        test->should_panic = count > 2 && strstr(parts[2], "panic");
        test->has_verdict = count == 4;
        test->verdict = count != 4           ? VERDICT_PASSED
                        : parts[3][0] == 'F' ? VERDICT_FAILED
                        : parts[3][0] == 'i' ? VERDICT_SKIPPED
                                             : VERDICT_PASSED;
    }
}

static void read_outputs(HarnessReport *self, const char *text) {
    g_auto(GStrv) parts =
        g_regex_split_simple("^---- (.+) stdout ----\\n", text, G_REGEX_RAW | G_REGEX_MULTILINE, 0);
    for (char **part = parts; part[0] && part[1] && part[2]; part += 2) {
        HarnessTest *test = g_hash_table_lookup(self->by_name, part[1]);
        if (test && !test->output) {
            test->output = g_strdup(g_strstrip(part[2]));
        }
    }
}

/* `text` is one report up to its totals: the tests, then the failures' outputs, then their names. */
static void read_report(HarnessReport *self, char *text, bool has_ended) {
    static const char heading[] = "\nfailures:\n";
    char *outputs = strstr(text, heading);
    char *names = g_strrstr(text, heading);
    unsigned first = self->tests->len;
    if (outputs) {
        *outputs = *names = '\0';
    }
    char *successes = strstr(text, "\nsuccesses:\n");
    g_autofree char *announcements = g_strndup(text, successes ? (size_t)(successes - text) : strlen(text));
    read_announcements(self, announcements);
    for (unsigned i = first; has_ended && i < self->tests->len; i++) {
        HarnessTest *test = self->tests->pdata[i];
        test->has_verdict = true;
        test->verdict = test->verdict == VERDICT_FAILED ? VERDICT_PASSED : test->verdict;
    }
    g_auto(GStrv) lines = g_strsplit(names ? names + 1 : "", "\n", -1);
    for (char **line = lines; *line; line++) {
        if (g_str_has_prefix(*line, "    ")) {
            HarnessTest *test = harness_test(self, g_strchug(*line));
            test->verdict = VERDICT_FAILED;
            test->has_verdict = true;
        }
    }
    read_outputs(self, outputs ? outputs + 1 : "");
}

HarnessReport *harness_parse(const char *text) {
    HarnessReport *self = g_new(HarnessReport, 1);
    *self =
        (HarnessReport){g_ptr_array_new_with_free_func(free_test), g_hash_table_new(g_str_hash, g_str_equal)};
    g_auto(GStrv) reports =
        g_regex_split_simple("^test result: .* finished in .*$", text, G_REGEX_RAW | G_REGEX_MULTILINE, 0);
    for (char **report = reports; *report; report++) {
        self->has_ended = self->has_ended || report[1];
        read_report(self, *report, report[1] != NULL);
    }
    return self;
}

void harness_report_free(HarnessReport *self) {
    g_ptr_array_unref(self->tests);
    g_hash_table_unref(self->by_name);
    g_free(self);
}

char *harness_message(const char *output) {
    /* The first of these that matches: a panic as Rust prints it since 1.73 and before, and then the rest. */
    static const char *const patterns[] = {
        "^note: (?:test did not panic as expected|panic did not contain expected string)(?s:.*)",
        "panicked at .*:\\d+:\\d+:\\n\\K(?s:.*?)(?=\\n(?:stack backtrace:|note: run with|\\n*thread ')|\\z)",
        "panicked at '\\K(?s:.*?)(?=', \\S+:\\d+:\\d+$)",
        "^(?:Error: |error(?:\\[\\w+\\])?: |fatal runtime error|memory allocation of).*",
        "\\S.*",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(patterns); i++) {
        g_autoptr(GRegex) pattern = g_regex_new(patterns[i], G_REGEX_RAW | G_REGEX_MULTILINE, 0, NULL);
        g_autoptr(GMatchInfo) match = NULL;
        if (g_regex_match(pattern, output, 0, &match)) {
            return g_strchomp(g_match_info_fetch(match, 0));
        }
    }
    return NULL;
}
