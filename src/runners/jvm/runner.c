/* The recorded run is the project's own test command, with the agent in each JVM that runs tests. Every later
 * call is a variant, which is run in a copy (variants.h). */
#include "runners/jvm/runner.h"

#include "runners/jvm/results.h"
#include "runners/jvm/variants.h"
#include "runners/last_lines.h"
#include "runners/probe_status.h"

/* As Surefire and Gradle tell of one. */
#define TEST_FAILURE "^.*(<<< (FAILURE|ERROR)!| > .* FAILED)\\s*\\n.*"

typedef struct {
    JvmProject *project;
    JvmVariants *variants; /* NULL until it is needed */
} JvmRun;

/* Notes the failures of the recorded run. Where the project has its failing tests run again, and forgives
 * those that then pass, each failure is held back until the end. */
typedef struct {
    TestSink sink;
    TestSink *next;
    GPtrArray *failures;  /* names */
    GPtrArray *held;      /* TestRecord; NULL if the project runs nothing again */
    GPtrArray *cut_short; /* TestRecord: the JVM died at once, as in native code, and wrote no lines */
} Referee;

static gboolean has_name(const void *record, const void *name) {
    return g_str_equal(((const TestRecord *)record)->name, name);
}

static bool pass_on(Referee *self, TestRecord *record, GError **error) {
    if (verdict_is_failure(record->verdict)) {
        g_ptr_array_add(self->failures, g_strdup(record->name));
    }
    if (record->verdict == VERDICT_CRASHED && record->lines->len == 0 && !record->is_settled) {
        g_ptr_array_add(self->cut_short, test_record_take(record));
        return true;
    }
    return self->next->add(self->next, record, error);
}

static bool add(TestSink *sink, TestRecord *record, GError **error) {
    Referee *self = (Referee *)sink;
    unsigned index = 0;
    bool is_held = self->held && g_ptr_array_find_with_equal_func(self->held, record->name, has_name, &index);
    if (is_held && record->verdict == VERDICT_PASSED) {
        record->verdict = VERDICT_FLAKY;
        g_ptr_array_remove_index(self->held, index);
    } else if (is_held) {
        return true;
    } else if (self->held && record->verdict == VERDICT_FAILED) {
        g_ptr_array_add(self->held, test_record_take(record));
        return true;
    }
    return pass_on(self, record, error);
}

static void omit(TestSink *sink, const char *name) {
    sink_omit(((Referee *)sink)->next, name);
}

/* A module that does not build must be told of beside the failing tests of the others. */
static bool judge_command(const ProbeCommand *command, const ProbeSummary *summary, Referee *referee,
                          GError **error) {
    const JvmProject *project = command->data;
    if (summary->tests == 0) {
        g_autofree char *problem = g_strdup_printf(summary->end.status ? "`%s` failed before any test ran"
                                                                       : "`%s` ran no JUnit or TestNG test",
                                                   command->argv[0]);
        return (summary->end.status ? runner_fail_red : runner_fail_with_log)(project->job, problem, error);
    }
    if (summary->end.status == 0 || project->tool == JVM_OTHER ||
        g_ptr_array_find_with_equal_func(referee->failures, PROBE_COMMAND_TEST, g_str_equal, NULL)) {
        return true;
    }
    g_autoptr(TestRecord) record = probe_command_record(project->job, command, summary->end, 0);
    /* A pom.xml may insist that failing tests fail the build. */
    return !jvm_output_shows_other_failure(record->output) || pass_on(referee, record, error);
}

static bool run_variant(void *state, const TestSelection *tests, const Variant *variant, TestSink *sink,
                        GError **error) {
    JvmRun *self = state;
    if (!self->variants) {
        self->variants = jvm_variants_new(self->project, jvm_launches_load(self->project));
    }
    return jvm_variants_run(self->variants, tests, variant, sink, error);
}

static bool record(JvmRun *self, const TestSelection *tests, TestSink *sink, GError **error) {
    JvmProject *project = self->project;
    const RunJob *job = project->job;
    const char *const build[] = {"sh", "-c", job->options->build, NULL};
    if (job->options->build && !runner_step(job, "the build", build, NULL, error)) {
        return false;
    }
    g_autoptr(GPtrArray) failures = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) held = g_ptr_array_new_with_free_func((GDestroyNotify)test_record_free);
    g_autoptr(GPtrArray) cut_short = g_ptr_array_new_with_free_func((GDestroyNotify)test_record_free);
    bool retries = jvm_project_mentions(project, "rerunFailingTestsCount|maxRetries");
    Referee referee = {{add, omit}, sink, failures, retries ? held : NULL, cut_short};
    ProbeCommand command = jvm_probe_command(project, NULL);
    command.argv = (const char **)project->argv->pdata;
    command.environment = (const char **)project->environment;
    feedback_remark(job->feedback, "Running the tests with %s", command.argv[0]);
    ProbeSummary summary;
    bool ok = probe_run(job, &command, tests, &referee.sink, &summary, error);
    for (unsigned i = 0; ok && i < held->len; i++) {
        ok = pass_on(&referee, held->pdata[i], error);
    }
    ok = ok && judge_command(&command, &summary, &referee, error);
    g_clear_pointer(&self->variants, jvm_variants_free);
    self->variants = jvm_variants_new(project, jvm_launches_gather(project, failures));
    for (unsigned i = 0; ok && i < cut_short->len; i++) {
        last_lines_recover(run_variant, self, cut_short->pdata[i],
                           NULL); /* the failure stands without them too */
        ok = !process_interrupted(error) && sink->add(sink, cut_short->pdata[i], error);
    }
    bool took_turns =
        project->has_parallel_tests || jvm_project_mentions(project, "<parallel>(?!none)|-Dparallel=");
    project->is_judged_side_by_side = took_turns && failures->len == 0;
    return ok && (!project->is_judged_side_by_side ||
                  probe_try_side_by_side(job, tests, project->shown, TEST_FAILURE, sink, error));
}

static bool run(void *state, const TestSelection *tests, const Variant *variant, TestSink *sink,
                GError **error) {
    return variant ? run_variant(state, tests, variant, sink, error) : record(state, tests, sink, error);
}

static void *open_run(const RunJob *job, GError **error) {
    JvmRun self = {jvm_project_open(job, error)};
    return self.project ? g_memdup2(&self, sizeof self) : NULL;
}

static void close_run(void *state) {
    JvmRun *self = state;
    g_clear_pointer(&self->variants, jvm_variants_free);
    jvm_project_free(self->project);
    g_free(self);
}

const Runner jvm_runner = {"jvm", jvm_project_detect, open_run, run, close_run};
