/* The recorded run is the project's command, in the project. A later call repeats only the launches of the
 * tests that it wants, where nothing has to be built first; and it runs in a copy if it changes files. */
#include "runners/node/runner.h"

#include <unistd.h>

#include "runners/last_lines.h"
#include "runners/node/agent.h"
#include "runners/node/copy.h"
#include "runners/node/project.h"
#include "runners/node/records.h"
#include "runners/node/text_server.h"
#include "runners/probe.h"
#include "runners/probe_status.h"

typedef struct {
    const RunJob *job;
    GStrv argv, environment;
    Scripts *scripts;
    NodeRecords *records;
    NodeCopy *copy; /* NULL until a variant needs it */
} Node;

static void *prepare(const RunJob *job, GError **error) {
    const RunOptions *options = job->options;
    g_auto(GStrv) environment = node_agent_install(job, error);
    if (!environment ||
        (options->build &&
         !runner_step(job, "the build", (const char *[]){"sh", "-c", options->build, NULL}, NULL, error))) {
        return NULL;
    }
    node_project_note_dependencies(job);
    Node *self = g_new(Node, 1);
    *self = (Node){job, options->command ? g_strdupv(options->command) : node_project_command(options->root),
                   g_steal_pointer(&environment), scripts_new(job)};
    self->records = node_records_new(job, self->scripts);
    return self;
}

static void free_node(void *state) {
    Node *self = state;
    node_records_free(self->records);
    g_clear_pointer(&self->copy, node_copy_free);
    scripts_free(self->scripts);
    g_strfreev(self->argv);
    g_strfreev(self->environment);
    g_free(self);
}

/* Runs the launch, or the whole command if that is NULL. */
static bool run_command(const Node *self, const Launch *launch, const TestSelection *tests,
                        const Variant *variant, TestSink *sink, ProbeSummary *summary, GError **error) {
    NodeRecords *records = self->records;
    g_auto(GStrv) argv = launch ? launch_words(launch, records->project) : g_strdupv(self->argv);
    g_auto(GStrv) environment =
        launch ? launch_environment(launch, records->project) : g_strdupv(self->environment);
    environment = g_environ_setenv(environment, "FAULTLINE_FOLDER", records->project, true);
    environment = g_environ_setenv(environment, "FAULTLINE_TEXTS", records->server_folder, true);
    /* What one call leaves in the process may sway the next, which only the search for a patch can bear. */
    bool may_be_warm = launch && variant->file_count && variant->needs_only_verdicts && !variant->is_cold;
    ProbeCommand command = {(const char **)argv,
                            (const char **)environment,
                            .folder = records->project == self->job->options->root ? NULL : records->project,
                            .variant = variant,
                            .server = may_be_warm ? launch->server : NULL,
                            .read_own = node_records_read,
                            .complete = node_records_complete,
                            .data = records};
    return probe_run(self->job, &command, tests, sink, summary, error);
}

/* Returns the selected tests by their launches, or NULL if only the whole command can run them: where a file
 * is run twice, its names depend on the launches before. */
static GHashTable *tests_by_launch(const Node *self, const TestSelection *tests, const Variant *variant) {
    bool can_repeat = variant && tests->only && !(variant->file_count && scripts_need_build(self->scripts));
    for (unsigned i = 0; can_repeat && i < variant->file_count; i++) {
        can_repeat = !g_str_has_suffix(variant->files[i].path, "package.json");
    }
    g_autoptr(GHashTable) groups = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)selection_free);
    for (unsigned i = 0; can_repeat && i < tests->names->len; i++) {
        const char *name = tests->names->pdata[i];
        void *launch = g_hash_table_lookup(self->records->launch_of_test, name);
        can_repeat = launch && !g_regex_match_simple("^[^>]* \\[\\d+\\]( >|$)", name, G_REGEX_RAW, 0);
        if (!g_hash_table_contains(groups, launch)) {
            g_hash_table_insert(groups, launch, selection_only(NULL));
        }
        selection_add(g_hash_table_lookup(groups, launch), name);
    }
    return can_repeat ? g_steal_pointer(&groups) : NULL;
}

/* Passes tests on, but for those of the recorded run that need more work. */
typedef struct {
    TestSink sink;
    TestSink *next;
    bool is_recorded;
    unsigned added;
    bool has_evidence; /* some test passed, or ran a line */
    TestRecord *command;
    GPtrArray *cut_short; /* tests whose process ended before the probe could write their last lines */
} Holder;

static bool add_test(TestSink *sink, TestRecord *record, GError **error) {
    Holder *self = (Holder *)sink;
    bool has_ended = record->verdict != VERDICT_CRASHED && record->verdict != VERDICT_TIMED_OUT;
    self->added++;
    self->has_evidence = self->has_evidence || record->lines->len || record->verdict == VERDICT_PASSED;
    if (self->is_recorded && g_str_equal(record->name, PROBE_COMMAND_TEST)) {
        self->command = test_record_take(record);
    } else if (self->is_recorded && !has_ended && record->frames->len == 0) {
        g_ptr_array_add(self->cut_short, test_record_take(record));
    } else {
        return self->next->add(self->next, record, error);
    }
    return true;
}

static bool run_alone(void *state, const TestSelection *test, const Variant *variant, TestSink *sink,
                      GError **error) {
    const Node *self = state;
    const Launch *launch = g_hash_table_lookup(self->records->launch_of_test, test->names->pdata[0]);
    return !launch || run_command(self, launch, test, variant, sink, &(ProbeSummary){0}, error);
}

static void omit_test(TestSink *sink, const char *name) {
    sink_omit(((Holder *)sink)->next, name);
}

/* Our counters change what nyc, c8 or the framework measure, and with it their reports and any threshold that
 * the command checks. So the command runs once more as it is. */
static bool judge_without_probe(const Node *self, TestRecord **record, GError **error) {
    const RunJob *job = self->job;
    feedback_remark(job->feedback, "Running the command again without counters, for its own coverage report");
    g_clear_pointer(record, test_record_free);
    return probe_try_plain_command(job, (const char **)self->argv, record, error);
}

static bool run_whole(Node *self, const TestSelection *tests, Holder *holder, GError **error) {
    ProbeSummary summary;
    bool ok = run_command(self, NULL, tests, self->records->variant, &holder->sink, &summary, error);
    g_autoptr(TestRecord) command = holder->command;
    if (ok && summary.tests == 0 && summary.end.status != 0) {
        return runner_fail_red(
            self->job, "the command failed before any test of Vitest, Jest, Mocha or node:test ran:", error);
    }
    for (unsigned i = 0; ok && i < holder->cut_short->len; i++) {
        TestRecord *record = holder->cut_short->pdata[i];
        ok = last_lines_recover(run_alone, self, record, error) &&
             holder->next->add(holder->next, record, error);
    }
    if (ok && holder->is_recorded && selection_is_whole(tests) && self->records->last_failure &&
        !holder->has_evidence) {
        g_set_error(error, FAULTLINE_ERROR, FAULTLINE_ERROR_RED,
                    "the tests failed before they ran any of the project's code; fix this and run again:\n%s",
                    self->records->last_failure);
        return false;
    }
    bool is_doubtful = holder->is_recorded && self->records->has_coverage_tool && selection_is_whole(tests) &&
                       summary.failures == (command != NULL);
    return ok && (!is_doubtful || judge_without_probe(self, &command, error)) &&
           (!command || holder->next->add(holder->next, command, error));
}

static bool run_launches(const Node *self, GHashTable *groups, TestSink *sink, GError **error) {
    GHashTableIter each;
    g_hash_table_iter_init(&each, groups);
    bool ok = true;
    for (void *launch, *group; ok && g_hash_table_iter_next(&each, &launch, &group);) {
        ok = run_command(self, launch, group, self->records->variant, sink, &(ProbeSummary){0}, error);
    }
    return ok;
}

static bool update_copy(Node *self, const Variant *variant, GError **error) {
    const RunOptions *options = self->job->options;
    self->copy = self->copy ? self->copy : node_copy_new(options->root, error);
    return self->copy && node_copy_update(self->copy, variant, error) &&
           (!options->build || runner_step(self->job, "the build",
                                           (const char *[]){"sh", "-c", "cd \"$0\" && eval \"$1\"",
                                                            self->copy->path, options->build, NULL},
                                           NULL, error));
}

static bool run(void *state, const TestSelection *tests, const Variant *variant, TestSink *sink,
                GError **error) {
    Node *self = state;
    bool needs_copy = variant && variant->file_count;
    if (needs_copy && !update_copy(self, variant, error)) {
        return false;
    }
    const char *project = needs_copy ? self->copy->path : self->job->options->root;
    g_autoptr(TextServer) server = text_server_start(self->job, self->scripts, project, variant, error);
    if (!server) {
        return false;
    }
    self->records->project = project;
    self->records->server_folder = text_server_folder(server);
    self->records->variant = variant;
    g_autoptr(GHashTable) groups = tests_by_launch(self, tests, variant);
    g_autoptr(GPtrArray) cut_short = g_ptr_array_new_with_free_func((GDestroyNotify)test_record_free);
    Holder holder = {{add_test, omit_test}, sink, !variant, .cut_short = cut_short};
    g_clear_pointer(&self->records->last_failure, g_free);
    if (!(groups ? run_launches(self, groups, &holder.sink, error)
                 : run_whole(self, tests, &holder, error))) {
        return false;
    }
    /* Only the file around the wanted tests was reported: it does not load, which is not to build. */
    return !needs_copy || holder.added > 0 || !self->records->last_failure ||
           runner_fail_red(self->job, self->records->last_failure, error);
}

const Runner node_runner = {"node", node_project_detect, prepare, run, free_node};
