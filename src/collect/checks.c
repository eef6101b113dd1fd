/* Looks at a recorded run as a whole: whether any test ran, whether any ran the project's code, and which
 * tests are in doubt. */
#include "collect/checks.h"

#include "base/strings.h"
#include "base/words.h"

/* The first by name of the files that some test ran and that are ranked, or of those that are not. */
static const char *find_file_that_ran(const Catalog *catalog, bool ranked) {
    const char *first = NULL;
    for (unsigned i = 0; i < catalog->files->len; i++) {
        const CatalogFile *file = catalog->files->pdata[i];
        if (file->ran && (file->role == ROLE_SOURCE) == ranked && (!first || strcmp(file->path, first) < 0)) {
            first = file->path;
        }
    }
    return first;
}

bool check_tests_ran(const RunJob *job, const Recorder *recorder, GError **error) {
    RecorderTotals totals = recorder_totals(recorder);
    if (totals.omitted == 0 && totals.recorded == 0) {
        return runner_fail_with_log(job,
                                    "no test was found; check that the project's own test command finds "
                                    "some here, and give it after '--'",
                                    error);
    }
    /* A shard, or what --affected leaves, may hold just the few tests that run nothing. */
    bool is_whole = !job->options->is_shard && !job->options->affected;
    if (find_file_that_ran(job->catalog, true) || !is_whole ||
        totals.recorded == totals.by_verdict[VERDICT_SKIPPED]) {
        return true;
    }
    const char *left_out = find_file_that_ran(job->catalog, false);
    g_autofree char *problem =
        left_out ? g_strdup_printf(
                       "the tests ran only test code or third-party code, such as %s; rank such files with "
                       "--include, or make sure that the tests use this copy of the project",
                       left_out)
                 : g_strdup_printf(
                       "nothing is instrumented: the tests ran no line below %s; make sure that they use the "
                       "code that is built here, not an installed copy",
                       job->options->root);
    if (totals.failed == 0) {
        feedback_warn(job->feedback, "%s", problem);
    }
    return totals.failed == 0 || runner_fail_with_log(job, problem, error);
}

static void name_tests(const RunJob *job, GPtrArray *names, const char *noun, const char *remark) {
    sort_strings(names);
    if (names->len) {
        g_autofree char *text = words_list_names(names, noun, remark);
        feedback_warn(job->feedback, "%s", text);
    }
}

void check_doubtful_tests(const RunJob *job, const Recorder *recorder) {
    g_autoptr(GPtrArray) flaky = g_ptr_array_new();
    g_autoptr(GPtrArray) hung = g_ptr_array_new();
    g_autoptr(GPtrArray) uncovered = g_ptr_array_new();
    const GPtrArray *tests = recorder_tests(recorder);
    for (unsigned i = 0; i < tests->len; i++) {
        const RecordedTest *test = tests->pdata[i];
        if (test->verdict == VERDICT_FLAKY || test->verdict == VERDICT_TIMED_OUT) {
            g_ptr_array_add(test->verdict == VERDICT_FLAKY ? flaky : hung, (char *)test->name);
        } else if (verdict_is_failure(test->verdict) && !test->ran_source) {
            g_ptr_array_add(uncovered, (char *)test->name);
        }
    }
    name_tests(job, flaky, "flaky test",
               "failed, then passed when rerun; set aside (--reruns 0 would count the failures)");
    name_tests(job, hung, "test", "timed out, which counts as failing (raise --timeout for slow tests)");
    name_tests(
        job, uncovered, "failing test",
        "had no coverage of the ranked code; look for the fault in the test, its set-up or code left out "
        "(--include)");
}
