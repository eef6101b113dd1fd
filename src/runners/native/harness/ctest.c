/* Runs CTest, with the user's arguments.
 *
 * CTest lists its tests first. A line added to the copy's CTestTestfile.cmake then gives each test its number
 * in a variable of its environment, by which the probes tell whose they are. The verdicts are read from
 * CTest's output as it comes. */
#include "runners/native/build/tool_json.h"
#include "runners/native/cases/commands.h"
#include "runners/native/cases/pattern.h"
#include "runners/native/harness/ctest_command.h"
#include "runners/native/harness/harness.h"

#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define TEST_VARIABLE "FAULTLINE_TEST"
#define MARKS "faultline-tests.cmake"

enum { BACKSTOP = 10 };

typedef struct {
    const char *name;
    json_t *command, *properties;
    double timeout; /* or 0 */
    bool is_plain;  /* no property bears on its verdict or sets it up */
    Case *result;   /* not yet reported */
    GString *output;
} Test;

typedef struct {
    Harness harness;
    const Build *build;
    char *folder;     /* whose tests are run */
    char **arguments; /* "ctest" and the user's */
    json_t *listing;
    GArray *tests;
    GHashTable *by_name;

    /* Of the run that is under way. */
    Round *round;
    Test *latest;
    GString *rest; /* what belongs to no test */
} Ctest;

static void free_ctest(Harness *harness) {
    Ctest *self = (Ctest *)harness;
    g_ptr_array_unref(harness->tests);
    g_array_unref(self->tests);
    g_hash_table_unref(self->by_name);
    json_decref(self->listing);
    g_strfreev(self->arguments);
    g_free(self->folder);
    g_free(self);
}

static json_t *property(const Test *test, const char *name) {
    for (size_t i = 0; i < json_array_size(test->properties); i++) {
        json_t *each = json_array_get(test->properties, i);
        if (g_strcmp0(json_string_value(json_object_get(each, "name")), name) == 0) {
            return json_object_get(each, "value");
        }
    }
    return NULL;
}

static void read_listing(Ctest *self) {
    json_t *tests = json_object_get(self->listing, "tests");
    const char *usual = command_option(self->arguments, "--timeout");
    for (size_t i = 0; i < json_array_size(tests); i++) {
        json_t *each = json_array_get(tests, i);
        Test test = {json_string_value(json_object_get(each, "name")), json_object_get(each, "command"),
                     json_object_get(each, "properties"), .is_plain = true};
        test.timeout = property(&test, "TIMEOUT") ? json_number_value(property(&test, "TIMEOUT"))
                       : usual                    ? g_ascii_strtod(usual, NULL)
                                                  : 0;
        for (size_t k = 0; k < json_array_size(test.properties); k++) {
            const char *name = json_string_value(json_object_get(json_array_get(test.properties, k), "name"));
            test.is_plain &=
                !name || !pattern_matches("^(WILL_FAIL|(PASS|FAIL)_REGULAR|FIXTURES_|DEPENDS)", name);
        }
        if (test.name && !g_hash_table_contains(self->by_name, test.name)) {
            g_array_append_val(self->tests, test);
            g_hash_table_insert(self->by_name, (char *)test.name, GUINT_TO_POINTER(self->tests->len));
            g_ptr_array_add(self->harness.tests, (char *)test.name);
        }
    }
}

/* A property that is set again is extended, or in some versions replaced, so the settings are all repeated.
 * With
 * --timeout, the probes stop each test, and CTest's own limit is only for tests that have none. */
static bool write_marks(const Ctest *self, double timeout, GError **error) {
    g_autoptr(GString) text = g_string_new(NULL);
    for (unsigned i = 0; i < self->tests->len; i++) {
        const Test *test = &g_array_index(self->tests, Test, i);
        g_string_append_printf(text, "set_tests_properties([====[%s]====] PROPERTIES ENVIRONMENT [====[",
                               test->name);
        json_t *settings = property(test, "ENVIRONMENT");
        for (size_t k = 0; k < json_array_size(settings); k++) {
            g_autofree char *setting =
                pattern_replace(";", json_string_value(json_array_get(settings, k)) ?: "", "\\\\;");
            g_string_append_printf(text, "%s;", setting);
        }
        g_string_append_printf(text, TEST_VARIABLE "=%u]====]", i);
        timeout > 0 ? g_string_append_printf(text, " TIMEOUT %d)\n", 1 + (int)(BACKSTOP * timeout))
                    : g_string_append(text, ")\n");
    }
    g_autofree char *marks = g_build_filename(self->folder, MARKS, NULL);
    g_autofree char *path = g_build_filename(self->folder, "CTestTestfile.cmake", NULL);
    g_autofree char *script = NULL;
    if (g_file_get_contents(path, &script, NULL, NULL) && !strstr(script, MARKS)) {
        /* The build system would take a new time for a change. */
        struct stat before;
        stat(path, &before);
        FILE *file = fopen(path, "ae");
        if (!file || fprintf(file, "\ninclude([====[%s]====] OPTIONAL)\n", marks) < 0 || fclose(file) != 0) {
            return fail_errno(error, path, "write");
        }
        utimensat(AT_FDCWD, path, (struct timespec[]){before.st_atim, before.st_mtim}, 0);
    }
    unlink(marks);
    return g_file_set_contents_full(marks, text->str, (gssize)text->len, G_FILE_SET_CONTENTS_NONE, 0666,
                                    error);
}

static Test *test_of(const Ctest *self, const Start *start) {
    const char *number = start_setting(start, TEST_VARIABLE);
    uint64_t index = number ? g_ascii_strtoull(number, NULL, 10) : UINT64_MAX;
    return index < self->tests->len ? &g_array_index(self->tests, Test, index) : NULL;
}

static double time_limit(Supervisor *supervisor, const Start *start) {
    const Ctest *self = supervisor->data;
    const Test *test = self->round->timeout > 0 ? NULL : test_of(self, start);
    return test ? test->timeout : 0;
}

/* A preset is found from the sources. */
static const char *working_folder(const Ctest *self) {
    return command_option(self->arguments, "--preset") ? self->build->folder : self->folder;
}

static char *rerun_command(const Ctest *self, const Test *test) {
    g_autoptr(GString) pattern = g_string_new(NULL);
    ctest_add_name_pattern(pattern, test->name);
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    g_strv_builder_addv(words, (const char **)self->arguments);
    g_strv_builder_add_many(words, "--output-on-failure", "-R", pattern->str, NULL);
    g_auto(GStrv) argv = g_strv_builder_end(words);
    return command_in_folder(self->build, working_folder(self), NULL, argv);
}

static bool report(Ctest *self, Test *test, GError **error) {
    g_autoptr(Case) result = g_steal_pointer(&test->result);
    g_autoptr(GString) output = g_steal_pointer(&test->output);
    const GPtrArray *starts = trace_starts(self->round->trace);
    for (unsigned i = 0; i < starts->len; i++) {
        Start *start = starts->pdata[i];
        if (!start->is_closed && test_of(self, start) == test) {
            trace_finish_start(self->round->trace, start);
            start->position = NO_POSITION;
            case_add_start(result, start);
        }
    }
    case_take_transcript(result, output->str, output->len);
    const Start *only = result->starts->len == 1 ? result->starts->pdata[0] : NULL;
    bool is_itself =
        only && only->ancestors->len == 1 && only->command.arguments->len == json_array_size(test->command);
    result->is_direct = is_itself && test->is_plain;
    if (is_itself) {
        g_autofree char *printed = json_dumps(test->command, JSON_ENCODE_ANY);
        case_describe_start(self->build, result, printed ? printed : "");
    }
    if (verdict_is_failure(result->verdict)) {
        result->command = rerun_command(self, test);
        /* A test that timed out is never one that was meant to fail. */
        result->verdict =
            case_manner_of_failure(result) == VERDICT_TIMED_OUT ? VERDICT_TIMED_OUT : result->verdict;
    }
    return round_report(self->round, self->round->observer, result, error);
}

/* `status` is such as "Passed", "Exception: SegFault" or "Failed  Required regular expression not found". */
static void take_result(Ctest *self, Test *test, const char *status, double seconds) {
    g_clear_pointer(&test->result, case_free);
    test->output = test->output ? g_string_truncate(test->output, 0) : g_string_new(NULL);
    Case *result = test->result = case_new(test->name);
    result->seconds = seconds;
    result->verdict = g_str_has_prefix(status, "Passed")                   ? VERDICT_PASSED
                      : pattern_matches("^Skipped|\\(Disabled\\)", status) ? VERDICT_SKIPPED
                      : g_str_has_prefix(status, "Timeout")                ? VERDICT_TIMED_OUT
                      : pattern_matches("(^|\\*)Exception", status)        ? VERDICT_CRASHED
                                                                           : VERDICT_FAILED;
    result->reason = pattern_find("^Failed +(\\S.*?)\\s*$", status);
    if (g_str_has_prefix(status, "Not Run") && result->verdict == VERDICT_FAILED) {
        /* The cause was printed just before. A test whose fixture failed says nothing of its own. */
        g_autofree char *cause = pattern_find(
            "(?s).*(?:^|\\n)((?:Could not find|Unable to find|Failed to change|Failed test dep)[^\\n]*)",
            self->rest->str);
        result->verdict =
            cause && g_str_has_prefix(cause, "Failed test dep") ? VERDICT_SKIPPED : VERDICT_FAILED;
        result->reason = cause ? g_steal_pointer(&cause) : g_strdup("it could not be started");
    } else if (!result->reason && result->verdict == VERDICT_FAILED &&
               json_is_true(property(test, "WILL_FAIL"))) {
        result->reason = g_strdup("it should have failed");
    }
}

/* With --repeat, a test's last result counts, so none is reported before the end. */
static bool end_latest(Ctest *self, GError **error) {
    Test *test = g_steal_pointer(&self->latest);
    bool repeats =
        command_option(self->arguments, "--repeat") || command_option(self->arguments, "--repeat-until-fail");
    return !test || repeats || report(self, test, error);
}

#define RESULT "^(?: *\\d+/\\d+)? +(?:Test|MemCheck) +#\\d+: (.+?) \\.{2,}[ *]*(.*?) +([\\d.]+) sec$"

static bool read_line(Ctest *self, const char *line, GError **error) {
    g_autoptr(GMatchInfo) match = NULL;
    g_autofree char *name =
        g_regex_match(pattern_compiled(RESULT), line, 0, &match) ? g_match_info_fetch(match, 1) : NULL;
    unsigned number = name ? GPOINTER_TO_UINT(g_hash_table_lookup(self->by_name, name)) : 0;
    if ((number || pattern_matches("^ +Start +\\d+: |^\\d+% tests passed", line)) &&
        !end_latest(self, error)) {
        return false;
    }
    if (number) {
        g_autofree char *status = g_match_info_fetch(match, 2);
        g_autofree char *seconds = g_match_info_fetch(match, 3);
        self->latest = &g_array_index(self->tests, Test, number - 1);
        take_result(self, self->latest, status, g_ascii_strtod(seconds, NULL));
        g_string_truncate(self->rest, 0);
        /* Only a failure is followed by its output. */
        return verdict_is_failure(self->latest->result->verdict) || end_latest(self, error);
    }
    GString *into = self->latest ? self->latest->output : self->rest;
    if (into->len < PROCESS_CAPTURE_LIMIT / 16) {
        g_string_append_c(g_string_append(into, line), '\n');
    }
    return true;
}

/* A result that quotes a regular expression goes on in the next lines. */
static bool read_news(Supervisor *supervisor, GError **error) {
    GString *console = supervisor->console;
    char *at = console->str;
    bool ok = true;
    for (char *end; ok && (end = strchr(at, '\n')); at = end + 1) {
        *end = '\0';
        char *rest = pattern_matches("Test +#\\d+: .*Regex=\\[", at) && !g_str_has_suffix(at, " sec")
                         ? strstr(end + 1, " sec\n")
                         : end;
        if (rest != end) {
            *end = rest ? ' ' : '\n';
            if (!rest) {
                break;
            }
            *(end = rest + strlen(" sec")) = '\0';
            g_strdelimit(at, "\n", ' ');
        }
        ok = read_line(supervisor->data, at, error);
    }
    g_string_erase(console, 0, at - console->str);
    return ok;
}

static bool run(Harness *harness, Round *round, const GPtrArray *names, GError **error) {
    Ctest *self = (Ctest *)harness;
    g_autoptr(GString) console = g_string_new(NULL);
    g_autoptr(GString) rest = self->rest = g_string_new(NULL);
    self->round = round;
    /* CTest would start with the tests that failed last time. */
    g_autofree char *costs = g_build_filename(self->folder, "Testing/Temporary/CTestCostData.txt", NULL);
    unlink(costs);
    g_auto(GStrv) argv = ctest_command(self->arguments, round->jobs, names);
    g_auto(GStrv) serial = ctest_command(self->arguments, 1, names);
    harness->has_added_jobs |= g_strv_length(argv) > g_strv_length(serial);
    g_auto(GStrv) environment =
        g_environ_unsetenv(g_strdupv(self->build->environment), "CTEST_PROGRESS_OUTPUT");
    environment = g_environ_unsetenv(environment, "CLICOLOR_FORCE");
    Supervisor supervisor = {.console = console,
                             .may_be_silent = true,
                             .on_tick = read_news,
                             .time_limit = time_limit,
                             .data = self};
    ProcessEnd end;
    bool ok =
        write_marks(self, round->timeout, error) && round_run(round, &supervisor, (const char *const *)argv,
                                                              working_folder(self), environment, &end, error);
    self->latest = NULL;
    for (Test *test = (Test *)self->tests->data; test < (Test *)self->tests->data + self->tests->len;
         test++) {
        ok = ok && (!test->result || report(self, test, error));
        g_clear_pointer(&test->result, case_free);
        g_autoptr(GString) unread = g_steal_pointer(&test->output);
    }
    return ok && round_report_command(round, "ctest", (const char *const *)argv, working_folder(self), &end,
                                      rest, error);
}

Harness *ctest_harness_new(const Build *build, const char *configuration, GError **error) {
    char *folder = ctest_folder(build);
    if (!folder) {
        return NULL;
    }
    Ctest *self = g_new(Ctest, 1);
    *self = (Ctest){{g_ptr_array_new(), false, run, free_ctest},
                    build,
                    folder,
                    ctest_arguments(build, configuration),
                    .tests = g_array_new(FALSE, FALSE, sizeof(Test)),
                    .by_name = g_hash_table_new(g_str_hash, g_str_equal)};
    g_autofree char *marks = g_build_filename(folder, MARKS, NULL);
    unlink(marks);
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    for (char **word = self->arguments; *word; word++) {
        /* A dashboard's step would print more than the list. */
        pattern_matches("^-[TDM]$", *word) && word[1] ? (void)word++ : g_strv_builder_add(words, *word);
    }
    g_strv_builder_add(words, "--show-only=json-v1");
    g_auto(GStrv) argv = g_strv_builder_end(words);
    self->listing = tool_json(build, working_folder(self), (const char *const *)argv, error);
    read_listing(self);
    if (self->tests->len == 0) {
        free_ctest(&self->harness);
        return NULL;
    }
    return &self->harness;
}
