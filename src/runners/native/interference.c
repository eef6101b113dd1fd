/* A recorded run departs from the project's own command in two ways, and either can make a test fail.
 *
 * It may run tests side by side. If they pass in turn, and fail side by side once more, they clash.
 *
 * Its programs have counters. If failures stay when they are rerun, the suite is built and run without them.
 * That costs a whole build, so it is done only until the counters have once proved harmless, and only where
 * the run was quick; or where no failure ran any ranked code, as in a test of a library's symbols. */
#include "runners/native/interference.h"

#include "base/files.h"

#define HARMLESS_MARK "harmless"
#define QUICK_SECONDS 15

typedef struct {
    TestSink sink;
    TestSink *next;                     /* or NULL */
    int failures, passes, own_timeouts; /* atomic */
} Scorer;

typedef struct {
    const RunJob *job;
    void *suite;
    int64_t opened;
    unsigned failures; /* of the recorded run, while they are in doubt */
    bool was_quick;
} Interference;

static bool count_test(TestSink *sink, TestRecord *record, GError **error) {
    Scorer *self = (Scorer *)sink;
    g_atomic_int_add(&self->failures, verdict_is_failure(record->verdict));
    g_atomic_int_add(&self->passes, record->verdict == VERDICT_PASSED);
    g_atomic_int_add(&self->own_timeouts,
                     record->verdict == VERDICT_TIMED_OUT && record->seconds < QUICK_SECONDS);
    return !self->next || self->next->add(self->next, record, error);
}

static void pass_omission(TestSink *sink, const char *name) {
    sink_omit(((Scorer *)sink)->next, name);
}

static void pass_expectation(TestSink *sink, unsigned count) {
    sink_expect(((Scorer *)sink)->next, count);
}

/* The number of failures in one more run of all the tests, or -1 if it cannot be made. */
static int count_failures(void *suite, const Variant *variant) {
    g_autoptr(TestSelection) all = selection_all((Shard){0, 1});
    g_autoptr(GError) problem = NULL;
    Scorer count = {{count_test}};
    return suite && suite_run(suite, all, variant, &count.sink, &problem) ? count.failures : -1;
}

static void forgive(Interference *self, const char *reason) {
    feedback_warn(self->job->feedback, "%s", reason);
    *self->job->forgiven += self->failures;
    self->failures = 0;
}

static bool failures_ran_source(const Catalog *catalog) {
    bool any = false;
    for (unsigned i = 0; i < catalog->files->len; i++) {
        const CatalogFile *file = catalog->files->pdata[i];
        any |= file->ran_in_failure && file->role == ROLE_SOURCE;
    }
    return any;
}

static bool passes_without_counters(const Interference *self) {
    g_autofree char *workspace = g_build_filename(self->job->workspace, "plain", NULL);
    g_autofree char *scratch = g_build_filename(self->job->scratch, "plain", NULL);
    g_autoptr(Catalog) catalog = catalog_new(self->job->options->root, NULL, NULL);
    RunJob job = *self->job;
    job.catalog = catalog;
    job.feedback = NULL;
    job.workspace = workspace;
    job.scratch = scratch;
    feedback_progress(self->job->feedback, "Trying the tests without counters", 0, 1);
    void *plain = make_folder(scratch, NULL) ? suite_open_plain(self->suite, &job) : NULL;
    bool passes = count_failures(plain, &(Variant){0}) == 0;
    g_clear_pointer(&plain, suite_close);
    return passes;
}

static void question_counters(Interference *self) {
    const Build *build = suite_build(self->suite);
    bool is_due = (self->was_quick && !build_is_marked(build, HARMLESS_MARK)) ||
                  !failures_ran_source(self->job->catalog);
    bool are_guilty = is_due && passes_without_counters(self);
    build_set_mark(build, HARMLESS_MARK, !are_guilty);
    if (are_guilty) {
        forgive(self, "the tests pass when they are built without faultline's counters. Those that fail "
                      "here depend on speed, on the contents of a program's file, or on undefined behaviour");
    }
    self->failures = 0;
}

static void question_jobs(Interference *self) {
    /* A rerun is made in turn, unless it has settings of its own. */
    const Variant side_by_side = {.environment = (const char *[]){NULL}};
    if (suite_has_added_jobs(self->suite) && count_failures(self->suite, &side_by_side) > 0) {
        forgive(self, "some tests fail only side by side, and the project's own command runs them in turn; "
                      "--jobs 1 does so too");
    }
    self->failures = 0;
}

void *interference_open(const RunJob *job, const BuildSystem *const *systems, GError **error) {
    Interference self = {job, .opened = g_get_monotonic_time()};
    self.suite = suite_open(job, systems, error);
    return self.suite ? g_memdup2(&self, sizeof self) : NULL;
}

bool interference_run(void *state, const TestSelection *tests, const Variant *variant, TestSink *sink,
                      GError **error) {
    Interference *self = state;
    Scorer count = {{count_test, pass_omission, pass_expectation}, sink};
    if (!suite_run(self->suite, tests, variant, &count.sink, error)) {
        return false;
    }
    bool is_rerun = variant && !variant->file_count && !variant->is_ordered && !variant->environment;
    if (!variant) {
        self->failures = count.failures;
        self->was_quick = g_get_monotonic_time() - self->opened < (int64_t)QUICK_SECONDS * G_USEC_PER_SEC;
    }
    /* A test that timed out is not rerun. */
    bool stay = variant ? is_rerun && tests->only && count.passes == 0
                        : count.own_timeouts == count.failures && self->job->options->timeout <= 0;
    if (!variant && count.failures == 0) {
        build_set_mark(suite_build(self->suite), HARMLESS_MARK, true);
    } else if (self->failures > 0 && stay) {
        question_counters(self);
    } else if (self->failures > 0 && is_rerun && !tests->only && count.failures == 0) {
        question_jobs(self);
    }
    return true;
}

void interference_close(void *state) {
    suite_close(((Interference *)state)->suite);
    g_free(state);
}
