/* The command runs as it was given, unless only some tests are wanted. If a test ends the process, the
 * command runs again for the tests that have no result yet. */
#include "runners/rust/supervisor.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "runners/probe_orders.h"
#include "runners/rust/attempt.h"

enum { STATUS_FAILED = 101, STATUS_NOT_STARTED = 127 }; /* as the harness and the shell have them */

/* A program without the harness holds a whole suite. */
enum { CUSTOM_TIME_FACTOR = 10 };

typedef struct {
    AttemptSettings settings;
    TestSelection *selection;
    GHashTable *names; /* the harness's to ours, once all are known */
    GString *records;
} Supervisor;

#define RECORD(self, ...) probe_append_record((self)->records, (const char *[]){__VA_ARGS__, NULL})

static int compare_lines(const void *first, const void *second) {
    const RustLine *a = first;
    const RustLine *b = second;
    return a->path != b->path ? strcmp(a->path, b->path) : (a->line > b->line) - (a->line < b->line);
}

/* A line has several blocks, and ran as often as the busiest. */
static void report_lines(Supervisor *self, GArray *list) {
    g_array_sort(list, compare_lines);
    const RustLine *lines = (RustLine *)list->data;
    g_autoptr(GString) counts = g_string_new(NULL);
    for (unsigned i = 0, most = 0; i < list->len; i++) {
        bool is_last = i + 1 == list->len || lines[i + 1].path != lines[i].path;
        most = MAX(most, lines[i].count);
        if (is_last || lines[i + 1].line != lines[i].line) {
            g_string_append_printf(counts, "%u:%u ", lines[i].line, most);
            most = 0;
        }
        if (is_last) {
            RECORD(self, "own", "0", "lines", lines[i].path, counts->str);
            g_string_truncate(counts, 0);
        }
    }
}

static void report_place(Supervisor *self, const char *kind, RustLine place) {
    g_autofree char *line = g_strdup_printf("%u", place.line);
    RECORD(self, kind, "0", place.path, line);
}

static char *describe_end(ProcessEnd end) {
    return end.signal ? g_strdup_printf("the process was ended by a signal: %s", g_strsignal(end.signal))
                      : g_strdup_printf("the process ended with status %d", end.status);
}

static void report_test(Supervisor *self, const Attempt *attempt, const HarnessTest *test,
                        const char *verdict) {
    const Target *target = self->settings.target;
    const Observed *seen = g_hash_table_lookup(attempt->observed, test->name);
    g_autofree char *words = target_rerun_words(target, test->name);
    RECORD(self, "start", "0", g_hash_table_lookup(self->names, test->name));
    RECORD(self, "own", "0", "target", target->selector, words, target->is_optimised ? "optimised" : "");
    RustLine place =
        seen && seen->lines->len ? g_array_index(seen->lines, RustLine, 0) : (RustLine){target->source};
    g_autofree char *doc_path = target_doc_place(target, test->name, &place.line);
    place.path = doc_path ? doc_path : place.path;
    report_place(self, "place", place);
    if (seen) {
        report_lines(self, seen->lines);
    }
    g_autofree char *message = NULL;
    if (!g_strv_contains((const char *[]){"passed", "flaky", "skipped", NULL}, verdict)) {
        const char *output = test->output ? test->output : attempt->errors;
        message = g_str_equal(verdict, "timeout") ? NULL : harness_message(output);
        message = message || g_str_equal(verdict, "timeout") ? message : describe_end(attempt->end);
        RECORD(self, "output", "0", output);
        for (unsigned i = 0; seen && i < seen->frames->len; i++) {
            report_place(self, "frame", g_array_index(seen->frames, RustLine, i));
        }
    }
    /* The harness tells no test's time, but that of a hang is known. */
    char seconds[G_ASCII_DTOSTR_BUF_SIZE];
    g_ascii_dtostr(seconds, sizeof seconds,
                   g_str_equal(verdict, "timeout") ? MIN(self->settings.timeout, attempt->end.seconds) : 0);
    RECORD(self, "end", "0", verdict, message ? message : "", seconds);
}

/* NULL for a test that has to run again: one that was cut short, or whose output died with the harness. If no
 * test is known to have ended the process, those that were running are blamed. */
static const char *verdict_of(const Supervisor *self, const Attempt *attempt, const HarnessTest *test,
                              bool has_culprit) {
    const Observed *seen = g_hash_table_lookup(attempt->observed, test->name);
    bool is_custom = self->settings.target->kind == TARGET_CUSTOM;
    bool is_running = !test->has_verdict && (is_custom || (seen && !seen->has_ended));
    if ((seen && seen->has_hung) || (is_running && process_interrupted(NULL))) {
        return "timeout";
    }
    if (is_custom) {
        return attempt->end.signal ? "crashed" : attempt->end.status ? "failed" : "passed";
    }
    /* A test's own output may look like the harness's, but a test that has run has had a thread. */
    if (!seen && test->verdict == VERDICT_PASSED && self->settings.target->kind == TARGET_STANDARD &&
        g_hash_table_size(attempt->observed)) {
        return NULL;
    }
    if (test->has_verdict) {
        return test->verdict == VERDICT_PASSED    ? "passed"
               : test->verdict == VERDICT_SKIPPED ? "skipped"
               : attempt->report->has_ended       ? "failed"
                                                  : NULL;
    }
    return is_running && (seen->has_died || !has_culprit) ? "crashed" : NULL;
}

/* nextest may try a failing test again, and its last attempt decides. Returns NULL where there will be
 * another. */
static const char *after_retries(const char *verdict) {
    const char *attempt = g_getenv("NEXTEST_ATTEMPT");
    if (!attempt || g_str_equal(verdict, "skipped")) {
        return verdict;
    }
    if (g_str_equal(verdict, "passed")) {
        return g_str_equal(attempt, "1") ? verdict : "flaky";
    }
    return g_strcmp0(attempt, g_getenv("NEXTEST_TOTAL_ATTEMPTS")) == 0 ? verdict : NULL;
}

static gboolean is_culprit(void *name G_GNUC_UNUSED, void *seen, void *data G_GNUC_UNUSED) {
    return ((Observed *)seen)->has_died || ((Observed *)seen)->has_hung;
}

/* Takes the tests that it reports out of the selection, and tells whether there were any. */
static bool report_attempt(Supervisor *self, const Attempt *attempt) {
    bool has_culprit = g_hash_table_find(attempt->observed, is_culprit, NULL);
    bool any = false;
    for (unsigned i = 0; i < attempt->report->tests->len; i++) {
        const HarnessTest *test = attempt->report->tests->pdata[i];
        const char *name = g_hash_table_lookup(self->names, test->name);
        const char *verdict = name ? verdict_of(self, attempt, test, has_culprit) : NULL;
        verdict = verdict ? after_retries(verdict) : NULL;
        if (verdict && selection_remove(self->selection, name)) {
            report_test(self, attempt, test, verdict);
            any = true;
        }
    }
    return any;
}

/* Returns false if the tests cannot be listed; then they are simply run, which shows why. */
static bool list_tests(Supervisor *self) {
    const Target *target = self->settings.target;
    g_auto(GStrv) argv = target_command(target, "--list", NULL);
    g_autoptr(GString) text = g_string_new(NULL);
    ProcessEnd end = {0};
    if (target->kind != TARGET_CUSTOM &&
        (!process_capture(&(ProcessSpec){(const char **)argv}, 0, text, NULL, &end, NULL) || end.status)) {
        return false;
    }
    g_autoptr(HarnessReport) list = harness_parse(text->str);
    if (target->kind == TARGET_CUSTOM) {
        harness_test(list, "");
    }
    g_clear_pointer(&self->names, g_hash_table_unref);
    self->names = target_names(target, list);
    return true;
}

static GPtrArray *wanted_tests(Supervisor *self, bool reports_others) {
    GPtrArray *wanted = g_ptr_array_new();
    GHashTableIter each;
    g_hash_table_iter_init(&each, self->names);
    for (void *theirs, *ours; g_hash_table_iter_next(&each, &theirs, &ours);) {
        if (selection_holds(self->selection, ours)) {
            g_ptr_array_add(wanted, theirs);
        } else if (reports_others) {
            RECORD(self, "omit", ours);
        }
    }
    return wanted;
}

/* Listing doc tests takes long, so a list of other tests is noticed first. */
static bool may_be_wanted(const Supervisor *self) {
    const Target *target = self->settings.target;
    bool may = !self->selection->only;
    for (unsigned i = 0; !may && i < self->selection->names->len; i++) {
        const char *name = self->selection->names->pdata[i];
        may =
            target->kind == TARGET_DOC ? strstr(name, " - ") != NULL : g_str_has_prefix(name, target->source);
    }
    return may;
}

static int run_tests(Supervisor *self, GError **error) {
    int status = 0;
    bool is_listed = (!selection_is_whole(self->selection) || self->settings.target->kind == TARGET_CUSTOM) &&
                     list_tests(self);
    for (bool is_first = true;; is_first = false) {
        g_autoptr(GPtrArray) only = is_listed ? wanted_tests(self, is_first) : NULL;
        if (only && only->len == 0) {
            return status;
        }
        g_auto(GStrv) argv = target_command(self->settings.target, NULL, only);
        g_autoptr(Attempt) attempt = attempt_run(&self->settings, (const char **)argv, error);
        if (!attempt) {
            return STATUS_NOT_STARTED;
        }
        fputs(attempt->output, stdout);
        fputs(attempt->errors, stderr);
        bool is_whole = attempt->report->has_ended || self->settings.target->kind != TARGET_STANDARD;
        status = status ? status : attempt->end.signal || !is_whole ? STATUS_FAILED : attempt->end.status;
        if (self->settings.target->kind == TARGET_CUSTOM) {
            harness_test(attempt->report, "");
        }
        is_listed = is_listed || (!is_whole && list_tests(self));
        self->names = self->names ? self->names : target_names(self->settings.target, attempt->report);
        if (!report_attempt(self, attempt) || is_whole || !is_listed || process_interrupted(NULL)) {
            return status;
        }
    }
}

int rust_supervise(char **argv) {
    const char *spool = g_getenv("FAULTLINE_SPOOL");
    const char *project = g_getenv("FAULTLINE_FOLDER");
    g_autoptr(TestSelection) selection = spool && project ? probe_read_selection(spool) : NULL;
    g_autoptr(Target) target = selection && argv[0] ? target_new(argv, project, spool) : NULL;
    if (!target) {
        execvp(argv[0] ? argv[0] : "", argv);
        perror(argv[0]);
        return STATUS_NOT_STARTED;
    }
    process_defer_interruptions(true);
    const char *limit = g_getenv("FAULTLINE_TIMEOUT");
    double timeout = limit ? g_ascii_strtod(limit, NULL) : 0;
    timeout = timeout > 0 ? timeout
                          : RUN_DEFAULT_TIMEOUT * (target->kind == TARGET_CUSTOM ? CUSTOM_TIME_FACTOR : 1);
    g_autoptr(GString) records = g_string_new(NULL);
    g_autofree char *variant = g_build_filename(spool, "variant", NULL);
    g_autofree char *orders = NULL;
    g_file_get_contents(variant, &orders, NULL, NULL);
    bool is_ordered = orders && g_str_has_prefix(orders, "ordered");
    if (is_ordered) {
        g_setenv("RUST_TEST_THREADS", "1", true);
    }
    Supervisor self = {{target, project, spool, timeout, g_getenv("FAULTLINE_LINES") != NULL},
                       selection,
                       .records = records};
    g_autoptr(GError) error = NULL;
    int status = may_be_wanted(&self) ? run_tests(&self, &error) : 0;
    g_clear_pointer(&self.names, g_hash_table_unref);
    g_autofree char *path = g_strdup_printf("%s/%d.probe", spool, getpid());
    if (error || !g_file_set_contents_full(path, records->str, (gssize)records->len,
                                           G_FILE_SET_CONTENTS_CONSISTENT | G_FILE_SET_CONTENTS_ONLY_EXISTING,
                                           0666, &error)) {
        fprintf(stderr, "error: %s\n", error->message);
        return STATUS_NOT_STARTED;
    }
    return status;
}
