/* Each worker launches its tests, through a fork server where it can, under a trace of its own. */
#include "runners/native/inputs/executor.h"

#include "base/files.h"
#include "base/shell.h"
#include "runners/native/build/products.h"
#include "runners/native/cases/commands.h"
#include "runners/native/inputs/judge.h"
#include "runners/native/inputs/servers.h"

#include <string.h>

enum { SECONDS_BEYOND_REFERENCE = 3, SLOWDOWN_ON_REFERENCE = 100 };

typedef struct {
    Trace *trace;
    Observer *observer;
    Servers *servers;
    char **environment;
    Execution actual, reference;
} Worker;

typedef struct {
    Harness harness;
    const Build *build;
    GPtrArray *tests, *products;
    GHashTable *by_name;

    /* Of the run that is under way. */
    Round *round;
    const GPtrArray *names;
    Worker *workers;
} Executor;

static bool worker_start(Worker *self, const Round *round, unsigned number, bool is_whole, GError **error) {
    g_autofree char *path = g_strdup_printf("%s/%u", round->build->job->scratch, number);
    Trace *trace = trace_open(path, error);
    if (trace) {
        char **environment = round_environment(round, NULL, trace);
        *self = (Worker){trace,
                         observer_new(round->build, round->modules, trace),
                         servers_new(),
                         is_whole ? g_environ_setenv(environment, WHOLE_VARIABLE, "1", TRUE) : environment,
                         .actual = {.output = g_string_new(NULL), .errors = g_string_new(NULL)},
                         .reference = {.output = g_string_new(NULL)}};
    }
    return trace != NULL;
}

static void worker_clear(Worker *self) {
    if (self->trace) {
        servers_free(self->servers);
        observer_free(self->observer);
        trace_close(self->trace);
        g_strfreev(self->environment);
        g_string_free(self->actual.output, TRUE);
        g_string_free(self->actual.errors, TRUE);
        g_string_free(self->reference.output, TRUE);
    }
}

static char *rerun_command(const Build *build, const TestCase *test) {
    g_autofree char *command = command_in_folder(build, test->folder, NULL, test->argv);
    GString *line = g_string_new(command);
    if (test->standard_input) {
        g_autofree char *original = build_original_path(build, test->standard_input);
        shell_append(g_string_append(line, " <"),
                     build_short_path(
                         build, g_file_test(original, G_FILE_TEST_EXISTS) ? original : test->standard_input));
    }
    return g_string_free(line, FALSE);
}

/* A reference shows how long the test should take, so a hang need not cost the whole default. */
static double time_limit(const Round *round, const Execution *reference) {
    double limit = round->timeout > 0 ? round->timeout
                   : reference && !reference->end.timed_out
                       ? SECONDS_BEYOND_REFERENCE + SLOWDOWN_ON_REFERENCE * reference->end.seconds
                       : RUN_DEFAULT_TIMEOUT;
    int64_t deadline = round->build->deadline;
    return deadline ? CLAMP((double)(deadline - g_get_monotonic_time()) / G_USEC_PER_SEC, 0.001, limit)
                    : limit;
}

/* A failure must also show in a process that was started in the ordinary way, so reruns use no server. */
static bool launch(const Executor *self, Worker *worker, const TestCase *test, GError **error) {
    const Product *program = self->round->variant ? NULL : products_get(self->products, test->argv[0]);
    ProcessSpec spec = {(const char *const *)test->argv,
                        (const char *const *)worker->environment,
                        test->folder,
                        test->standard_input,
                        .last_signal = STOP_SIGNAL,
                        .spawn = program && program->can_serve ? servers_spawn : NULL,
                        .spawn_data = worker->servers};
    Execution *actual = &worker->actual;
    GString *output = g_string_truncate(actual->output, 0), *errors = g_string_truncate(actual->errors, 0);
    return process_capture(&spec, time_limit(self->round, test->reference ? &worker->reference : NULL),
                           output, test_case_compares_output(test) ? errors : output, &actual->end, error);
}

static bool consult_reference(const Executor *self, Worker *worker, const TestCase *test, GError **error) {
    ProcessSpec spec = {(const char *const *)test->reference, .folder = test->folder,
                        .input = test->standard_input};
    double limit =
        self->build->job->options->timeout > 0 ? self->build->job->options->timeout : RUN_DEFAULT_TIMEOUT;
    return process_capture(&spec, limit, g_string_truncate(worker->reference.output, 0), NULL,
                           &worker->reference.end, error);
}

static bool execute(const Executor *self, Worker *worker, const TestCase *test, Case *result,
                    GError **error) {
    g_autoptr(GError) problem = NULL;
    if ((test->reference && !consult_reference(self, worker, test, error)) ||
        !trace_reset(worker->trace, error)) {
        return false;
    }
    if (!launch(self, worker, test, &problem)) {
        result->verdict = VERDICT_FAILED;
        result->reason = g_strdup(problem->message);
        return !process_interrupted(error);
    }
    Execution *actual = &worker->actual;
    if (self->build->deadline && g_get_monotonic_time() >= self->build->deadline) {
        return fail(error, "the time for this experiment ran out");
    }
    if (actual->end.timed_out && actual->end.seconds >= RUN_DEFAULT_TIMEOUT) {
        feedback_warn(self->build->job->feedback,
                      "a test has timed out; if more hang, a shorter --timeout saves time");
    }
    trace_read(worker->trace);
    actual->sanitizer = false;
    const GPtrArray *starts = trace_starts(worker->trace);
    for (unsigned i = 0; i < starts->len; i++) {
        Start *start = starts->pdata[i];
        trace_finish_start(worker->trace, start);
        case_add_start(result, start);
        for (unsigned k = 0; k < start->processes->len; k++) {
            actual->sanitizer |= ((TracedProcess *)start->processes->pdata[k])->sanitizer;
        }
    }
    const GString *said = test_case_compares_output(test) ? actual->errors : actual->output;
    case_take_transcript(result, said->str, said->len);
    result->seconds = actual->end.seconds;
    return judge(test, actual, test->reference ? &worker->reference : NULL, result, error);
}

static bool take_turn(unsigned index, unsigned number, void *data, GError **error) {
    Executor *self = data;
    const TestCase *test = g_hash_table_lookup(self->by_name, self->names->pdata[index]);
    Worker *worker = &self->workers[number];
    if (round_may_stop(self->round)) {
        return true;
    }
    g_autoptr(Case) result = case_new(test->name);
    if ((!worker->trace && !worker_start(worker, self->round, number, !test->is_program, error)) ||
        !execute(self, worker, test, result, error)) {
        return false;
    }
    result->is_whole = !test->is_program;
    result->input = test->input ? build_original_path(self->build, test->input) : NULL;
    g_ptr_array_extend(result->parameters, test->parameters, (GCopyFunc)(void (*)(void))g_strdup, NULL);
    result->command = verdict_is_failure(result->verdict) ? rerun_command(self->build, test) : NULL;
    return round_report(self->round, worker->observer, result, error);
}

/* Programs that failed are rerun one by one, in case they only clashed over a file or a port. */
static bool run(Harness *harness, Round *round, const GPtrArray *names, GError **error) {
    Executor *self = (Executor *)harness;
    const RunJob *job = self->build->job;
    g_autofree Worker *workers = self->workers = g_new0(Worker, job->options->jobs);
    self->round = round;
    self->names = names ? names : harness->tests;
    bool is_serial = round->jobs == 1 && ((TestCase *)self->tests->pdata[0])->is_program;
    bool ok = is_serial || runner_for_each(job, self->names->len, take_turn, self, error);
    for (unsigned i = 0; ok && is_serial && i < self->names->len; i++) {
        ok = take_turn(i, 0, self, error);
    }
    for (int i = 0; i < job->options->jobs; i++) {
        worker_clear(&workers[i]);
    }
    return ok;
}

static void free_executor(Harness *harness) {
    Executor *self = (Executor *)harness;
    g_ptr_array_unref(harness->tests);
    g_ptr_array_unref(self->tests);
    g_ptr_array_unref(self->products);
    g_hash_table_unref(self->by_name);
    g_free(self);
}

Harness *executor_new(const Build *build, GPtrArray *tests) {
    if (!tests || tests->len == 0) {
        g_clear_pointer(&tests, g_ptr_array_unref);
        return NULL;
    }
    Executor *self = g_new(Executor, 1);
    *self = (Executor){{g_ptr_array_new(), false, run, free_executor},
                       build,
                       tests,
                       products_find(build->folder),
                       g_hash_table_new(g_str_hash, g_str_equal)};
    for (unsigned i = 0; i < tests->len; i++) {
        TestCase *test = tests->pdata[i];
        g_ptr_array_add(self->harness.tests, test->name);
        g_hash_table_insert(self->by_name, test->name, test);
    }
    return &self->harness;
}
