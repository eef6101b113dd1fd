/* A rerun that cannot be made changes no verdict: the failures stand. */
#include "collect/reruns.h"

#include "base/process.h"
#include "base/words.h"

/* A hang is not rerun: that would cost its whole time limit again. */
static bool is_doubtful(const RecordedTest *test) {
    return (test->verdict == VERDICT_FAILED || test->verdict == VERDICT_CRASHED) && !test->is_settled;
}

static GHashTable *try_again(Session *session, const TestSelection *tests, bool has_probes,
                             const char *task) {
    g_autoptr(GError) problem = NULL;
    feedback_progress(session->job.feedback, task, 0, 1);
    Variant variant = {.needs_only_verdicts = true, .is_cold = has_probes, .has_probes = has_probes};
    GHashTable *records = session_try(session, tests, &variant, &problem);
    feedback_progress(session->job.feedback, task, 1, 1);
    if (!records && !process_interrupted(NULL)) {
        feedback_warn(session->job.feedback, "the failures could not be rerun, so some may be flaky: %s",
                      problem->message);
    }
    return records;
}

static bool has_passed(GHashTable *records, const char *name) {
    const TestRecord *record = records ? g_hash_table_lookup(records, name) : NULL;
    return record && record->verdict == VERDICT_PASSED;
}

/* Returns false where another round would be of no use. */
static bool rerun_round(Session *session, const GPtrArray *tests, unsigned round) {
    g_autoptr(TestSelection) failures = selection_only(NULL);
    for (unsigned i = 0; i < tests->len; i++) {
        const RecordedTest *test = tests->pdata[i];
        if (is_doubtful(test) && !test->passed_rerun && test->reruns < round) {
            selection_add(failures, test->name);
        }
    }
    if (failures->names->len == 0) {
        return true;
    }
    g_autoptr(GHashTable) records = try_again(session, failures, false, "Rerunning failures");
    for (unsigned i = 0; i < tests->len; i++) {
        RecordedTest *test = tests->pdata[i];
        test->passed_rerun |= has_passed(records, test->name);
    }
    return records != NULL;
}

/* Reruns have no probes, so a test that the probes break looks flaky. One that fails under them every time is
 * forgiven. */
static void question_probes(Session *session, const TestSelection *flaky) {
    enum { TRIES = 2 };
    g_autoptr(TestSelection) broken = selection_copy(flaky);
    for (int round = 0; round < TRIES && broken->names->len > 0; round++) {
        g_autoptr(GHashTable) records = try_again(session, broken, true, "Rerunning with probes");
        for (unsigned i = 0; i < flaky->names->len; i++) {
            const TestRecord *record = records ? g_hash_table_lookup(records, flaky->names->pdata[i]) : NULL;
            if (!record || !verdict_is_failure(record->verdict)) {
                selection_remove(broken, flaky->names->pdata[i]);
            }
        }
    }
    if (broken->names->len > 0) {
        g_autofree char *text = words_list_names(
            broken->names, "test", "failed only under faultline's probes, which --check forgives");
        feedback_warn(session->job.feedback, "%s", text);
        *session->job.forgiven += broken->names->len;
    }
}

bool rerun_failures(Session *session, Recorder *recorder, RunWriter *writer, GError **error) {
    const RunOptions *options = session->job.options;
    const GPtrArray *tests = recorder_tests(recorder);
    for (int round = 1; round <= options->reruns && rerun_round(session, tests, round); round++) {
    }
    g_autoptr(GPtrArray) unsteady = g_ptr_array_new();
    for (unsigned i = 0; options->reruns > 0 && i < tests->len; i++) {
        RecordedTest *test = tests->pdata[i];
        if (is_doubtful(test) && test->passed_rerun) {
            g_ptr_array_add(unsteady, test);
        }
    }
    if (unsteady->len == 0) {
        return !process_interrupted(error);
    }
    feedback_remark(session->job.feedback, "%u failure%s passed when rerun alone; running the suite again",
                    unsteady->len, plural(unsteady->len));
    g_autoptr(TestSelection) suite = selection_all(options->shard);
    g_autoptr(GHashTable) records = try_again(session, suite, false, "Rerunning the suite");
    g_autoptr(TestSelection) flaky = selection_only(NULL);
    for (unsigned i = 0; records && i < unsteady->len; i++) {
        RecordedTest *test = unsteady->pdata[i];
        if (has_passed(records, test->name)) {
            test->verdict = VERDICT_FLAKY;
            run_writer_set_verdict(writer, test->id, VERDICT_FLAKY);
            selection_add(flaky, test->name);
        }
        run_writer_mark_passes_alone(writer, test->id);
    }
    if (*session->job.forgiven == 0) {
        question_probes(session, flaky);
    }
    return !process_interrupted(error);
}
