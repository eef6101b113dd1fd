/* Gathers the test cases from their sources, and hands them to the workers. */
#include "runners/native/suite.h"

#include "base/files.h"
#include "base/process.h"
#include "base/walk.h"
#include "runners/mirror.h"
#include "runners/native/cases/picked_case.h"
#include "runners/native/cases/split.h"
#include "runners/native/inputs/inputs.h"
#include "runners/native/schedule.h"
#include "runners/python/runner.h"
#include "source/roles.h"

#include <string.h>

struct Suite {
    TestSink *sink;
    int has_failed; /* atomic */
    Build *build;
    GPtrArray *products, *cases;
    Modules *modules;
    Executor **executors; /* by worker; NULL until needed */
    Schedule *schedule;   /* of the round that is under way */
    unsigned round;
};

char *const *suite_tool_arguments(const RunOptions *options, const char *tool) {
    g_autofree char *name = options->command ? g_path_get_basename(options->command[0]) : NULL;
    return g_strcmp0(name, tool) == 0 ? options->command + 1 : NULL;
}

/* A Python package may be built by CMake or Meson, but is tested as Python. */
static bool is_python_package(const RunOptions *options) {
    g_autofree char *path = g_build_filename(options->root, "pyproject.toml", NULL);
    g_autofree char *text = NULL;
    return folder_holds(options->root, "setup.py") ||
           (g_file_get_contents(path, &text, NULL, NULL) && strstr(text, "[build-system]"));
}

bool suite_is_built_by(const RunOptions *options, const char *script, const char *tool) {
    if (options->build || !folder_holds(options->root, script)) {
        return false;
    }
    if (options->inputs || options->table || options->configure || suite_tool_arguments(options, tool)) {
        return true;
    }
    return options->command ? !python_runner.detect(options) : !is_python_package(options);
}

typedef struct {
    Catalog *catalog;
    GRegex *source;
} SourceSearch;

static WalkStep note_source(const char *path, const struct stat *file, void *data) {
    const SourceSearch *search = data;
    if (S_ISREG(file->st_mode) && g_regex_match(search->source, strrchr(path, '/'), 0, NULL)) {
        catalog_depend_on(search->catalog, path);
    }
    return S_ISDIR(file->st_mode) && is_outside_sources(path) ? WALK_PAST : WALK_ON;
}

/* Macros, tables and build scripts have no executable lines, yet change what tests do. */
static void note_sources(const RunJob *job) {
    g_autoptr(GRegex) source =
        g_regex_new("\\.([ch](pp|xx|\\+\\+)?|cc|hh|[it]pp|in[cl]?|def|[lysS]|cmake|mk|am|ac)$|"
                    "/(CMakeLists\\.txt|meson\\.(build|options)|meson_options\\.txt|(GNUm|M|m)akefile)$",
                    G_REGEX_RAW | G_REGEX_OPTIMIZE, 0, NULL);
    walk_tree(job->options->root, note_source, &(SourceSearch){job->catalog, source});
}

bool suite_has_own_command(const Build *build) {
    const RunOptions *options = build->job->options;
    bool is_tools = suite_tool_arguments(options, "ctest") || suite_tool_arguments(options, "meson") ||
                    (suite_tool_arguments(options, "make") && build->is_copy && !options->build);
    return options->inputs || options->table || (options->command && !is_tools);
}

/* Make runs a program from the folder of the nearest Makefile. */
static char *working_folder(const Build *build, const char *program) {
    g_autofree char *folder = g_strdup(program);
    while (build->is_copy && path_below(folder, build->folder)) {
        *strrchr(folder, '/') = '\0';
        g_autoptr(GPtrArray) makefiles = files_matching(folder, MAKEFILES);
        if (makefiles->len > 0) {
            return g_steal_pointer(&folder);
        }
    }
    return g_path_get_dirname(program);
}

static void add_test_programs(const Suite *self, GPtrArray *tests) {
    for (unsigned i = 0; i < self->products->len; i++) {
        const Product *product = self->products->pdata[i];
        const char *name = product->path + strlen(self->build->folder) + 1;
        g_autofree char *as_source = g_strconcat(name, ".c", NULL);
        /* libtool keeps the real programs in .libs, and scripts that can start them above it. */
        g_autoptr(GString) path = g_string_new(product->path);
        g_string_replace(path, "/.libs/", "/", 0);
        if (product->is_program && g_file_test(path->str, G_FILE_TEST_IS_EXECUTABLE) &&
            ((product->framework && !product->framework->lives_in_products) ||
             scope_role(as_source, NULL, NULL) == ROLE_TEST)) {
            g_autofree char *folder = working_folder(self->build, path->str);
            g_autoptr(TestSettings) settings = test_settings_new(name, folder);
            settings->skip_status = AUTOMAKE_SKIP_STATUS;
            g_ptr_array_add(tests, test_case_new(name, g_strdupv((char *[]){path->str, NULL}), settings));
        }
    }
}

static GPtrArray *find_tests(const Suite *self, TestLister list, GError **error) {
    const RunOptions *options = self->build->job->options;
    if (suite_has_own_command(self->build)) {
        return inputs_list_tests(self->build, self->products, error);
    }
    GPtrArray *tests = list(self->build, error);
    if (tests && tests->len == 0 && (!options->command || suite_tool_arguments(options, "make"))) {
        add_test_programs(self, tests);
    }
    return tests;
}

static bool gather(Suite *self, TestLister list, GError **error) {
    const RunJob *job = self->build->job;
    self->products = products_find(self->build->folder);
    g_autoptr(GPtrArray) tests = find_tests(self, list, error);
    if (!tests) {
        return false;
    }
    bool other_hosts = false;
    for (unsigned i = 0; i < tests->len && !other_hosts; i++) {
        other_hosts = !products_get(self->products, ((TestCase *)tests->pdata[i])->argv[0]);
    }
    if (!products_tune_counters(self->products, other_hosts, error) ||
        !(self->cases = split_tests(self->build, self->products, tests, error))) {
        return false;
    }
    if (self->cases->len == 0) {
        return runner_fail_with_log(
            job,
            "no test was found. Have the build make its test programs (--configure, --build), or name the "
            "tests, as in: faultline run --each 'tests/*.in' -- ./run-test {}",
            error);
    }
    test_cases_make_names_unique(self->cases);
    note_sources(job);
    return true;
}

Suite *suite_new(Build *build, TestLister list, GError **error) {
    Suite *self = g_new(Suite, 1);
    *self = (Suite){.build = build,
                    .modules = modules_new(build, build->job->scratch),
                    .executors = g_new0(Executor *, build->job->options->jobs)};
    if (!gather(self, list, error)) {
        g_clear_pointer(&self, suite_free);
    }
    return self;
}

void suite_free(void *suite) {
    Suite *self = suite;
    for (int i = 0; i < self->build->job->options->jobs; i++) {
        g_clear_pointer(&self->executors[i], executor_free);
    }
    g_free(self->executors);
    modules_free(self->modules);
    g_clear_pointer(&self->cases, g_ptr_array_unref);
    g_clear_pointer(&self->products, g_ptr_array_unref);
    build_free(self->build);
    g_free(self);
}

static TestRecord *run_case(Suite *self, const TestCase *test, unsigned worker, GError **error) {
    Executor **executor = &self->executors[worker];
    *executor =
        *executor ? *executor : executor_new(self->build, self->products, self->modules, worker, error);
    if (!*executor) {
        return NULL;
    }
    /* A failure must also show in a process that was started in the ordinary way. */
    return test->rehearsal ? picked_case_run(*executor, test, self->build->job->feedback, error)
                           : executor_run(*executor, test, self->round > 0, error);
}

static TestRecord *blocked_case(const TestCase *test, GError **error) {
    TestRecord *record = process_interrupted(error) ? NULL : test_record_new(test->name);
    if (record) {
        record->verdict = VERDICT_SKIPPED;
        record->message = g_strdup("a fixture that it needs has failed");
    }
    return record;
}

static bool take_turn(unsigned index, unsigned worker, void *suite, GError **error) {
    Suite *self = suite;
    Turn turn = schedule_turn(self->schedule, index);
    bool possible = schedule_begin(self->schedule, index);
    g_autoptr(TestRecord) record =
        possible ? run_case(self, turn.test, worker, error) : blocked_case(turn.test, error);
    schedule_end(self->schedule, index, !possible || !record || verdict_is_failure(record->verdict));
    g_atomic_int_or(&self->has_failed, record && verdict_is_failure(record->verdict));
    return record && (!turn.wanted || self->sink->add(self->sink, record, error));
}

/* A variant with files is a project of its own, with its own build. */
static bool test_in_copy(const RunJob *job, const TestSelection *tests, const Variant *variant,
                         TestSink *sink, GError **error) {
    g_autofree char *root = g_build_filename(job->workspace, "variant", NULL);
    g_autofree char *workspace = g_build_filename(job->workspace, "variant-work", NULL);
    RunOptions options = *job->options;
    options.root = root;
    options.timeout = variant->timeout > 0 ? variant->timeout : options.timeout;
    g_autoptr(Catalog) catalog = catalog_new(root, NULL, NULL);
    RunJob inner = {&options, catalog, job->feedback, workspace, job->scratch, job->log};
    const Runner *runner = mirror_update(job->options->root, root, variant, error)
                               ? runner_find(options.runner, &options, error)
                               : NULL;
    void *state = runner ? runner->open(&inner, error) : NULL;
    bool ok = state && runner->run(state, tests, NULL, sink, error);
    g_clear_pointer(&state, runner->close);
    return ok;
}

bool suite_test(void *suite, const TestSelection *tests, const Variant *variant, TestSink *sink,
                GError **error) {
    Suite *self = suite;
    const RunJob *job = self->build->job;
    if (variant && variant->file_count > 0) {
        return test_in_copy(job, tests, variant, sink, error);
    }
    self->sink = sink;
    g_autofree bool *wanted = g_new(bool, self->cases->len);
    unsigned count = 0;
    for (unsigned i = 0; i < self->cases->len; i++) {
        const TestCase *test = self->cases->pdata[i];
        count += wanted[i] = selection_holds(tests, test->name);
        if (!wanted[i]) {
            sink_omit(sink, test->name);
        }
    }
    sink_expect(sink, count);
    /* Failures are rerun one by one, in case they only clashed over a file or a port. */
    g_autoptr(Schedule) schedule = self->schedule = schedule_new(self->cases, wanted, self->round > 0);
    bool ok = runner_for_each(job, schedule_length(schedule), take_turn, self, error);
    self->round++;
    return ok;
}

bool suite_has_failed(const Suite *self) {
    return self->has_failed;
}
