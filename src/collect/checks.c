#include "collect/checks.h"

#include "base/words.h"
#include "collect/recording.h"

bool check_tests_ran(const RunJob *job, GError **error) {
    RecorderTotals totals = recorder_totals(job->recorder);
    if (totals.met == 0 && totals.recorded == 0) {
        return runner_fail_with_log(job,
                                    "no test was found; check that the project's own test command finds "
                                    "some here, and give it after '--'",
                                    error);
    }
    /* A shard, or what --affected leaves, may hold just the few tests that run nothing. */
    bool is_whole = !job->options->is_shard && !job->options->affected;
    if (totals.ran_source || !is_whole || totals.recorded == totals.by_verdict[VERDICT_SKIPPED]) {
        return true;
    }
    g_autofree char *problem =
        totals.left_out
            ? g_strdup_printf(
                  "the tests ran only test code or third-party code, such as %s; rank such files with "
                  "--include, or make sure that the tests use this copy of the project",
                  totals.left_out)
            : g_strdup_printf(
                  "nothing is instrumented: the tests ran no line below %s; make sure that they use the "
                  "code that is built here, not an installed copy",
                  job->options->root);
    if (totals.failed == 0) {
        recorder_warn(job->recorder, "%s", problem);
    }
    return totals.failed == 0 || runner_fail_with_log(job, problem, error);
}

static void name_tests(const RunJob *job, const GPtrArray *names, const char *noun, const char *remark) {
    if (names->len) {
        g_autofree char *text = words_list_names(names, noun, remark);
        recorder_warn(job->recorder, "%s", text);
    }
}

void check_doubtful_tests(const RunJob *job) {
    g_autoptr(GPtrArray) flaky = recorder_names(job->recorder, VERDICT_FLAKY, false);
    name_tests(job, flaky, "flaky test",
               "failed, then passed when rerun; set aside (--reruns 0 would count the failures)");

    g_autoptr(GPtrArray) hung = recorder_names(job->recorder, VERDICT_TIMED_OUT, false);
    name_tests(job, hung, "test", "timed out, which counts as failing (raise --timeout for slow tests)");

    g_autoptr(GPtrArray) uncovered = recorder_names(job->recorder, VERDICT_FAILED, true);
    g_ptr_array_extend_and_steal(uncovered, recorder_names(job->recorder, VERDICT_CRASHED, true));
    name_tests(
        job, uncovered, "failing test",
        "had no coverage of the ranked code; look for the fault in the test, its set-up or code left out "
        "(--include)");
}
