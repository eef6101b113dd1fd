/* A case that fails only alone is set aside. One that fails only in order gets the whole program's record. */
#include "runners/native/cases/picked_case.h"

static TestRecord *run_whole(Executor *executor, const TestCase *test, GError **error) {
    TestCase whole = *test;
    whole.number = 0;
    whole.skipped = NULL;
    return executor_run(executor, &whole, true, error);
}

static bool rehearse(Executor *executor, const TestCase *test, GError **error) {
    g_autoptr(GMutexLocker) held = g_mutex_locker_new(&test->rehearsal->lock);
    if (test->rehearsal->outcomes->len > 0) {
        return true;
    }
    g_autoptr(TestRecord) whole = run_whole(executor, test, error);
    if (whole) {
        rehearsal_conclude(test->rehearsal, executor_output(executor), verdict_is_failure(whole->verdict));
    }
    return whole != NULL;
}

TestRecord *picked_case_run(Executor *executor, const TestCase *test, Feedback *feedback, GError **error) {
    g_autoptr(TestRecord) alone =
        rehearse(executor, test, error) ? executor_run(executor, test, true, error) : NULL;
    if (!alone) {
        return NULL;
    }
    InOrder in_order = g_array_index(test->rehearsal->outcomes, InOrder, test->number - 1);
    if (in_order == IN_ORDER_FAILS && alone->verdict == VERDICT_PASSED) {
        feedback_warn(feedback,
                      "some cases fail only with the rest of their program, and count as running all of it");
        return run_whole(executor, test, error);
    }
    if (in_order == IN_ORDER_PASSES && verdict_is_failure(alone->verdict)) {
        feedback_warn(feedback, "some cases pass only with the rest of their program, and are skipped");
        TestRecord *skipped = test_record_new(test->name);
        skipped->verdict = VERDICT_SKIPPED;
        return skipped;
    }
    return g_steal_pointer(&alone);
}
