/* Launches a test, through a fork server where it can, and gathers what it left. */
#include "runners/native/inputs/executor.h"

#include "base/files.h"
#include "base/shell.h"
#include "c/exchange.h"
#include "runners/native/inputs/judge.h"
#include "runners/native/inputs/servers.h"

#include <string.h>

enum { SECONDS_BEYOND_REFERENCE = 3, SLOWDOWN_ON_REFERENCE = 100 };

struct Executor {
    const Build *build;
    GPtrArray *products;
    Counters *counters;
    Servers *servers;
    Execution actual, reference;
};

Executor *executor_new(const Build *build, GPtrArray *products, Modules *modules, unsigned worker,
                       GError **error) {
    g_autofree char *path = g_strdup_printf("%s/%u", build->job->scratch, worker);
    Counters *counters = counters_new(modules, path, error);
    if (!counters) {
        return NULL;
    }
    Executor *self = g_new(Executor, 1);
    *self = (Executor){build,
                       products,
                       counters,
                       servers_new(),
                       .actual = {.output = g_string_new(NULL), .errors = g_string_new(NULL)},
                       .reference = {.output = g_string_new(NULL)}};
    return self;
}

void executor_free(Executor *self) {
    servers_free(self->servers);
    counters_free(self->counters);
    g_string_free(self->actual.output, TRUE);
    g_string_free(self->actual.errors, TRUE);
    g_string_free(self->reference.output, TRUE);
    g_free(self);
}

static bool is_changed(const char *entry, const GPtrArray *changes, unsigned from) {
    size_t length = from < changes->len ? strcspn(entry, "=") : 0;
    for (unsigned i = from; i < changes->len; i++) {
        const char *change = changes->pdata[i];
        if (strncmp(entry, change, length) == 0 && (change[length] == '=' || change[length] == '\0')) {
            return true;
        }
    }
    return false;
}

const char **test_environment(const Build *build, const TestSettings *settings, const char *const *extras) {
    const GPtrArray *changes = settings->environment;
    size_t count = g_strv_length((char **)extras) + g_strv_length(build->environment) + changes->len;
    const char **all = g_new0(const char *, count + 1), **next = all;
    while (*extras) {
        *next++ = *extras++;
    }
    for (char **entry = build->environment; *entry; entry++) {
        if (!is_changed(*entry, changes, 0)) {
            *next++ = *entry;
        }
    }
    for (unsigned i = 0; i < changes->len; i++) {
        if (strchr(changes->pdata[i], '=') && !is_changed(changes->pdata[i], changes, i + 1)) {
            *next++ = changes->pdata[i];
        }
    }
    return all;
}

static char *pick_setting(const TestCase *test) {
    return test->number ? g_strdup_printf(CASE_VARIABLE "=%u", test->number) : NULL;
}

/* The environment is never stored, so a test that depends on it or on others goes through its own runner. */
static char *rerun_command(const Build *build, const TestCase *test) {
    const TestSettings *settings = test->settings;
    if (settings->rerun && (settings->environment->len > 0 || settings->fixtures_needed->len > 0 ||
                            settings->pass_patterns->len > 0 || settings->must_fail)) {
        return g_strdup(settings->rerun);
    }
    GString *line = g_string_new(NULL);
    if (!g_str_equal(settings->folder, build->job->options->root)) {
        shell_append(g_string_append(line, "(cd"), build_short_path(build, settings->folder));
        g_string_append(line, " &&");
    }
    bool moved = line->len > 0;
    g_autofree char *pick = pick_setting(test);
    if (pick) {
        shell_append(line, pick);
    }
    const char *program = path_below(test->argv[0], settings->folder);
    g_autofree char *local = program ? g_strconcat("./", program, NULL) : NULL;
    for (char **word = test->argv; *word; word++) {
        shell_append(line, word == test->argv && local ? local : *word);
    }
    if (test->standard_input) {
        const char *below = path_below(test->standard_input, settings->folder);
        shell_append(g_string_append(line, " <"), below ? below : test->standard_input);
    }
    return g_string_free(moved ? g_string_append_c(line, ')') : line, FALSE);
}

static void shorten_paths(const Build *build, char **message) {
    GString *text = g_string_new(*message);
    for (int i = build->is_copy ? 0 : 1; i < 2; i++) {
        g_autofree char *prefix = g_strconcat(i == 0 ? build->folder : build->job->options->root, "/", NULL);
        g_string_replace(text, prefix, "", 0);
    }
    g_free(*message);
    *message = g_string_free(text, FALSE);
}

/* A reference shows how long the test should take, so a hang need not cost the whole default. */
static double time_limit(const Build *build, const TestSettings *settings, const Execution *reference) {
    if (build->job->options->timeout > 0) {
        return build->job->options->timeout;
    }
    if (reference && !reference->end.timed_out) {
        return SECONDS_BEYOND_REFERENCE + SLOWDOWN_ON_REFERENCE * reference->end.seconds;
    }
    return settings->timeout != 0 ? settings->timeout : RUN_DEFAULT_TIMEOUT;
}

static bool launch(Executor *self, const TestCase *test, bool fresh, GError **error) {
    for (unsigned i = 0; i < test->settings->required_files->len; i++) {
        const char *name = test->settings->required_files->pdata[i];
        g_autofree char *path = g_canonicalize_filename(name, test->settings->folder);
        if (!g_file_test(path, G_FILE_TEST_EXISTS)) {
            return fail_errno(error, name, "find this required file");
        }
    }
    g_autofree char *pick = pick_setting(test);
    g_autofree const char **environment = test_environment(
        self->build, test->settings, (const char *[]){counters_setting(self->counters), pick, NULL});
    const Product *program = fresh ? NULL : products_get(self->products, test->argv[0]);
    ProcessSpec spec = {
        (const char *const *)test->argv, environment,
        test->settings->folder,          test->standard_input,
        .last_signal = STOP_SIGNAL,      .spawn = program && program->can_serve ? servers_spawn : NULL,
        .spawn_data = self->servers};
    /* A fixture may start a server for the tests that follow. */
    spec.spares_children = test->settings->fixtures_set_up->len > 0;
    Execution *actual = &self->actual;
    GString *output = g_string_truncate(actual->output, 0), *errors = g_string_truncate(actual->errors, 0);
    double limit = time_limit(self->build, test->settings, test->reference ? &self->reference : NULL);
    return process_capture(&spec, limit, output, test_case_compares_output(test) ? errors : output,
                           &actual->end, error);
}

static bool consult_reference(Executor *self, const TestCase *test, GError **error) {
    ProcessSpec spec = {(const char *const *)test->reference, .folder = test->settings->folder,
                        .input = test->standard_input};
    return process_capture(&spec, time_limit(self->build, test->settings, NULL),
                           g_string_truncate(self->reference.output, 0), NULL, &self->reference.end, error);
}

static bool execute(Executor *self, const TestCase *test, bool fresh, TestRecord *record, GError **error) {
    g_autoptr(GError) problem = NULL;
    if ((test->reference && !consult_reference(self, test, error)) ||
        !counters_reset(self->counters, error)) {
        return false;
    }
    if (!launch(self, test, fresh, &problem)) {
        if (process_interrupted(error)) {
            return false;
        }
        feedback_warn(self->build->job->feedback, "%s; the tests that need it are skipped", problem->message);
        return true;
    }
    if (!counters_read(self->counters, record, error)) {
        return false;
    }
    if (self->actual.end.timed_out && self->actual.end.seconds >= RUN_DEFAULT_TIMEOUT) {
        feedback_warn(self->build->job->feedback,
                      "a test has timed out; if more hang, a shorter --timeout saves time");
    }
    record->seconds = self->actual.end.seconds;
    self->actual.sanitizer = counters_saw_sanitizer(self->counters);
    return judge(test, &self->actual, test->reference ? &self->reference : NULL, record, error);
}

TestRecord *executor_run(Executor *self, const TestCase *test, bool fresh, GError **error) {
    g_autoptr(TestRecord) record = test_record_new(test->name);
    record->verdict = VERDICT_SKIPPED;
    if (!test->disabled && !test->settings->disabled && !execute(self, test, fresh, record, error)) {
        return NULL;
    }
    for (unsigned i = 0; i + 1 < test->parameters->len; i += 2) {
        test_record_add_parameter(record, test->parameters->pdata[i], test->parameters->pdata[i + 1]);
    }
    record->input = test->input ? build_original_path(self->build, test->input) : NULL;
    if (verdict_is_failure(record->verdict)) {
        counters_add_frames(self->counters, record);
        record->command = rerun_command(self->build, test);
        if (record->message) {
            shorten_paths(self->build, &record->message);
        }
    }
    return g_steal_pointer(&record);
}

const GString *executor_output(const Executor *self) {
    return self->actual.output;
}
