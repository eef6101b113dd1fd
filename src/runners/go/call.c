/* The probe runs whole top-level tests, and after a crash it runs one again for its remaining subtests. So a
 * sink of our own stands before the caller's, and passes on each selected test once. */
#include "runners/go/call.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/files.h"
#include "runners/go/last_words.h"
#include "runners/go/names.h"
#include "runners/go/orders.h"
#include "runners/probe_status.h"

/* The time in which the probe prints the stacks of a test that hangs. */
#define GRACE_SECONDS 0.25

/* How much of its output a dead process is asked for. The stack of an overflow fits in it. */
enum { LAST_WORDS_BYTES = 1 << 20 };

#define BUILD_FAILURE "^FAIL\\s.*\\[(build|setup) failed\\]"
#define TEST_FAILURE "^(--- FAIL|WARNING: DATA RACE|fatal error: |panic: ).*(\\n.+){0,3}"
#define COMPILER_ERROR "^(?:vet: )?(\\S.*\\.go):(\\d+)(?::\\d+)?: (.*)"

typedef struct {
    TestSink sink;
    const GoCall *call;
    TestSink *next;
    GString *orders;
    char *orders_path;
    GHashTable *met;       /* names */
    GHashTable *children;  /* from a top-level test to the names that it had in the last run */
    GHashTable *printed;   /* from a test's name to how much its process had printed before it */
    GHashTable *start_ups; /* from a package to the lines that count for each of its tests */
    unsigned passed_on, failures;
    unsigned parallel_tests;
} Run;

static void free_list(void *list) {
    g_ptr_array_unref(list);
}

static void run_clear(Run *self) {
    g_string_free(self->orders, true);
    g_free(self->orders_path);
    g_hash_table_unref(self->met);
    g_hash_table_unref(self->children);
    g_hash_table_unref(self->printed);
    g_hash_table_unref(self->start_ups);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Run, run_clear)

static void credit(const Run *self, const char *marks, TestRecord *record) {
    if (self->call->coverage) {
        go_coverage_credit(self->call->coverage, marks, record);
    }
}

/* `open GO_NAME MARKS`, `hits MARKS`, `start-up MARKS`, `parallel` or `printed OFFSET`. The command holds the
 * first until it is completed.
 */
static void read_own(char **fields, TestRecord *record, void *data) {
    Run *self = data;
    if (record && g_str_equal(fields[0], "open")) {
        g_free(record->command);
        record->command = g_strdup(fields[1]);
        credit(self, fields[2], record);
    } else if (record && g_str_equal(fields[0], "hits")) {
        credit(self, fields[1], record);
    } else if (record && g_str_equal(fields[0], "start-up") && self->call->coverage) {
        g_hash_table_insert(self->start_ups, go_name_package(record->name),
                            go_coverage_start_up(self->call->coverage, fields[1]));
    } else if (g_str_equal(fields[0], "parallel")) {
        self->parallel_tests++;
    } else if (record && g_str_equal(fields[0], "printed")) {
        g_hash_table_insert(self->printed, g_strdup(record->name),
                            GSIZE_TO_POINTER(strtoull(fields[1], NULL, 10)));
    }
}

static char *read_from(const char *path, off_t start) {
    char *text = g_malloc0(LAST_WORDS_BYTES + 1);
    int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file >= 0) {
        (void)!pread(file, text, LAST_WORDS_BYTES, MAX(start, lseek(file, 0, SEEK_END) - LAST_WORDS_BYTES));
        close(file);
    }
    return text;
}

static void explain_death(const char *stem, TestRecord *record, void *data) {
    const Run *self = data;
    g_autofree char *marks_path = g_strconcat(stem, ".marks", NULL),
                    *printed_path = g_strconcat(stem, ".printed", NULL);
    g_autoptr(GMappedFile) marks = g_mapped_file_new(marks_path, false, NULL);
    g_autoptr(GString) list = g_string_new(NULL);
    for (size_t id = 0; marks && id < g_mapped_file_get_length(marks); id++) {
        if (g_mapped_file_get_contents(marks)[id]) {
            g_string_append_printf(list, "%zu ", id);
        }
    }
    credit(self, list->str, record);
    record->output =
        read_from(printed_path, (off_t)GPOINTER_TO_SIZE(g_hash_table_lookup(self->printed, record->name)));
    if (go_read_last_words(record->output, record)) {
        return;
    }
    /* TestMain may end the process at once, and with success. Its status is the command's to tell. */
    record->verdict = g_str_has_suffix(record->name, GO_START_UP) ? VERDICT_SKIPPED : record->verdict;
    g_autofree char *words = g_strchomp(g_strdup(record->output));
    const char *last = strrchr(words, '\n') ? strrchr(words, '\n') + 1 : words;
    record->message = g_strdup_printf("%s%sthe process ended in the middle of the test, as by os.Exit", last,
                                      *last ? "\n" : "");
}

/* testify puts the place of an assertion before its words, and the test's name after them. */
static void trim_message(TestRecord *record) {
    const char *start = record->message ? strstr(record->message, "\n\tError:  ") : NULL;
    if (start) {
        g_autoptr(GRegex) noise =
            g_regex_new("^\\n\\tError: *\\t|(?<=\\n)\\t *\\t|\\n\\tTest: .*", G_REGEX_RAW, 0, NULL);
        g_autofree char *whole = record->message;
        record->message = g_regex_replace_literal(noise, start, -1, 0, "", 0, NULL);
    }
}

static void complete(TestRecord *record, void *data) {
    const Run *self = data;
    if (g_str_equal(record->name, PROBE_COMMAND_TEST)) {
        return;
    }
    g_autofree char *go_name = g_steal_pointer(&record->command);
    g_autofree char *package = go_name_package(record->name);
    g_autofree char *pattern =
        go_name && !g_str_equal(go_name, GO_START_UP) ? go_name_pattern(go_name) : NULL;
    record->command = go_project_package_command(self->call->project, package, pattern);
    const GArray *shared = g_hash_table_lookup(self->start_ups, package);
    for (unsigned i = 0; shared && i < shared->len; i++) {
        test_record_add_line(record, g_array_index(shared, uint32_t, i), 1);
    }
    trim_message(record);
    for (unsigned i = 0; i < record->frames->len; i++) {
        TestFrame *frame = record->frames->pdata[i];
        g_autofree char *symbol = frame->function;
        frame->function = symbol ? go_name_function(symbol) : NULL;
    }
}

/* Returns false if it has been met before. */
static bool meet(const Run *self, const char *name) {
    bool is_new = g_hash_table_add(self->met, g_strdup(name));
    if (is_new) {
        g_ptr_array_add(self->call->seen, g_strdup(name));
    }
    return is_new;
}

static void omit(TestSink *sink, const char *name) {
    const Run *self = (Run *)sink;
    const GPtrArray *children = g_hash_table_lookup(self->children, name);
    for (unsigned i = 0; i < (children ? children->len : 1); i++) {
        const char *each = children ? children->pdata[i] : name;
        if (!selection_holds(self->call->tests, each) && meet(self, each)) {
            sink_omit(self->next, each);
        }
    }
}

static bool write_orders(const Run *self, GError **error) {
    return g_file_set_contents_full(self->orders_path, self->orders->str, (gssize)self->orders->len,
                                    G_FILE_SET_CONTENTS_CONSISTENT | G_FILE_SET_CONTENTS_ONLY_EXISTING, 0666,
                                    error);
}

/* A shard holds whole top-level tests, and the probe has seen to that. */
static bool is_selected(const TestSelection *tests, const char *name) {
    TestSelection unsharded = *tests;
    unsharded.shard = (Shard){0, 1};
    return selection_holds(&unsharded, name);
}

static bool pass_on(Run *self, TestRecord *record, GError **error) {
    self->passed_on++;
    self->failures += verdict_is_failure(record->verdict);
    return self->next->add(self->next, record, error);
}

static bool add(TestSink *sink, TestRecord *record, GError **error) {
    Run *self = (Run *)sink;
    bool has_panicked = record->message && g_str_has_prefix(record->message, "panic: ");
    if (has_panicked || record->verdict == VERDICT_CRASHED || record->verdict == VERDICT_TIMED_OUT) {
        go_orders_add(self->orders, "dead", record->name);
        if (!write_orders(self, error)) {
            return false;
        }
    }
    bool is_nothing = g_str_equal(record->name, PROBE_COMMAND_TEST) ||
                      (record->verdict == VERDICT_SKIPPED && g_str_has_suffix(record->name, GO_START_UP));
    if (is_nothing || !meet(self, record->name)) {
        return true;
    }
    if (is_selected(self->call->tests, record->name)) {
        return pass_on(self, record, error);
    }
    sink_omit(self->next, record->name);
    return true;
}

static void explain_build(const Run *self, TestRecord *record) {
    g_autoptr(GRegex) regex = g_regex_new(COMPILER_ERROR, G_REGEX_RAW | G_REGEX_MULTILINE, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    g_auto(GStrv) parts =
        g_regex_match(regex, record->output, 0, &match) ? g_match_info_fetch_all(match) : NULL;
    const char *own = parts ? strstr(parts[1], GO_STAND_INS "/") : NULL;
    const char *path = own ? own + strlen(GO_STAND_INS "/") : parts ? parts[1] : NULL;
    if (path) {
        g_free(record->message);
        record->message = g_strdup_printf("%s:%s: %s", path, parts[2], parts[3]);
        uint32_t line = strtoul(parts[2], NULL, 10);
        test_record_add_frame(record, path, line, NULL);
        if (self->call->coverage) {
            test_record_add_line(record, catalog_line(self->call->project->job->catalog, path, line, NULL),
                                 1);
        }
    }
}

/* The command may go on to read the profile that was left out, so it runs once more as it is. A shard cannot.
 */
static bool judge_with_coverage(Run *self, GError **error) {
    const GoProject *project = self->call->project;
    if (self->call->tests->shard.count > 1) {
        return true;
    }
    feedback_remark(project->job->feedback,
                    "Running the command again without marks, for its own coverage report");
    self->parallel_tests = 0; /* they run side by side now */
    g_autoptr(TestRecord) failure = NULL;
    return probe_try_plain_command(project->job, (const char *[]){"sh", "-c", project->shown, NULL}, &failure,
                                   error) &&
           (!failure || pass_on(self, failure, error));
}

/* A package that does not build must be told of beside the failing tests of the others. */
static bool judge_command(Run *self, const ProbeCommand *command, ProcessEnd end, off_t log_start,
                          GError **error) {
    const RunJob *job = self->call->project->job;
    const TestSelection *tests = self->call->tests;
    g_autoptr(TestRecord) record = probe_command_record(job, command, end, log_start);
    bool is_broken = record->output &&
                     g_regex_match_simple(BUILD_FAILURE, record->output, G_REGEX_RAW | G_REGEX_MULTILINE, 0);
    bool is_asked = tests->only && selection_holds(tests, PROBE_COMMAND_TEST);
    if (self->passed_on == 0 && !is_asked && end.status != 0 &&
        (is_broken || g_hash_table_size(self->met) == 0)) {
        return runner_fail_red(job, "`go test` failed before any test ran", error);
    }
    if (g_hash_table_size(self->met) == 0 && !self->call->variant && tests->shard.count == 1) {
        return runner_fail_with_log(job, "the command ran no Go test", error);
    }
    g_autofree char *coverage_mark = g_strconcat(self->orders_path, ".cover", NULL);
    if (unlink(coverage_mark) == 0 && !self->call->variant && !is_broken && self->failures == 0) {
        return judge_with_coverage(self, error);
    }
    if (is_broken) {
        explain_build(self, record);
    } else if (self->failures > 0 || is_asked) {
        record->verdict = self->failures > 0 ? VERDICT_PASSED : record->verdict;
    }
    return is_asked || (!tests->only && verdict_is_failure(record->verdict)) ? pass_on(self, record, error)
                                                                             : true;
}

bool go_call_run(const GoCall *call, TestSink *sink, GError **error) {
    const RunJob *job = call->project->job;
    g_auto(Run) self = {
        {add, omit},
        call,
        sink,
        go_orders_new(job->options, call->tests, call->variant, call->files, call->earlier),
        g_build_filename(job->scratch, "orders", NULL),
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, free_list),
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_array_unref)};
    for (char *const *name = call->earlier; !selection_is_whole(call->tests) && !call->tests->only && *name;
         name++) {
        g_autofree char *top = go_name_top_level(*name);
        if (!g_hash_table_contains(self.children, top)) {
            g_hash_table_insert(self.children, g_strdup(top), g_ptr_array_new());
        }
        g_ptr_array_add(g_hash_table_lookup(self.children, top), *name);
    }
    g_auto(GStrv) environment =
        g_environ_setenv(g_strdupv(call->project->environment), "FAULTLINE_ORDERS", self.orders_path, true);
    environment = g_environ_setenv(environment, "FAULTLINE_ROOT", call->folder, true);
    environment = g_environ_setenv(
        environment, "FAULTLINE_VET",
        call->tests->only && !selection_holds(call->tests, PROBE_COMMAND_TEST) ? "off" : "", true);
    ProbeCommand command = {call->argv,
                            (const char **)environment,
                            .folder = call->folder,
                            .variant = call->variant,
                            .grace = GRACE_SECONDS,
                            .shown = call->project->shown,
                            .explain_death = explain_death,
                            .read_own = read_own,
                            .complete = complete,
                            .data = &self};
    struct stat log = {0};
    stat(job->log, &log);
    g_autoptr(TestSelection) all = selection_all(call->tests->only ? (Shard){0, 1} : call->tests->shard);
    ProbeSummary summary;
    return write_orders(&self, error) && probe_run(job, &command, all, &self.sink, &summary, error) &&
           judge_command(&self, &command, summary.end, log.st_size, error) &&
           (call->variant || self.failures > 0 || self.parallel_tests < 2 ||
            probe_try_side_by_side(job, call->tests, call->project->shown, TEST_FAILURE, sink, error));
}
