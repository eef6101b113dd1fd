/* Judges one mutant, spending little on the many that are no use.
 *
 * One failing test comes first, under a tight time limit. Only if that passes do the other failing tests run,
 * then the passing tests that broke under earlier mutants, and then the other passing tests that run the
 * line.
 *
 * A test may behave differently here, alone and confined, from how it did in the suite. So before a verdict
 * counts for or against a mutant, the test is run once without it. */
#include "experiment/mutants/worker.h"

typedef enum {
    TEST_CHECKED = 1,    /* it has been run without a mutant */
    TEST_UNRELIABLE = 2, /* and then did not end as in the stored run */
    TEST_SENSITIVE = 4,  /* a mutant has broken it */
} TestFacts;

/* A test is taken to hang after this many times its usual time, plus a margin for a busy machine. Most
 * mutants get the tight margin; a mutant that has mended a test has earned the wide one. */
#define SLOWDOWN_ALLOWED 5.0
#define TIGHT_MARGIN_SECONDS 0.2
#define WIDE_MARGIN_SECONDS 2.0

static const Test *test_at(const Worker *self, const GArray *tests, guint i) {
    return &self->plan->spectrum->tests[g_array_index(tests, uint32_t, i)];
}

static GArray *select_tests(const Worker *self, const GArray *tests, TestFacts mask, TestFacts wanted) {
    GArray *chosen = g_array_new(false, false, sizeof(uint32_t));
    for (guint i = 0; i < tests->len; i++) {
        if ((self->facts[g_array_index(tests, uint32_t, i)] & mask) == wanted) {
            g_array_append_val(chosen, g_array_index(tests, uint32_t, i));
        }
    }
    return chosen;
}

static GHashTable *run_tests(Worker *self, const GArray *tests, Variant variant, bool is_mutant,
                             double margin, GError **error) {
    g_autoptr(TestSelection) selection = selection_only(NULL);
    double slowest = 0;
    for (guint i = 0; i < tests->len; i++) {
        selection_add(selection, test_at(self, tests, i)->name);
        slowest = MAX(slowest, self->seconds[g_array_index(tests, uint32_t, i)]);
    }
    variant.needs_only_verdicts = true;
    variant.timeout = margin + SLOWDOWN_ALLOWED * slowest;
    variant.deadline = is_mutant ? progress_deadline(self->progress, variant.timeout * tests->len) : 0;
    int64_t started = g_get_monotonic_time();
    GHashTable *records = tests->len ? session_try(self->session, selection, &variant, error)
                                     : g_hash_table_new(g_str_hash, g_str_equal);
    double seconds = (double)(g_get_monotonic_time() - started) / G_USEC_PER_SEC;
    if (!is_mutant && seconds > self->progress->longest_call) {
        self->progress->longest_call = seconds;
    }
    return records;
}

static bool has_passed(GHashTable *records, const Test *test) {
    const TestRecord *record = g_hash_table_lookup(records, test->name);
    return record && record->verdict == VERDICT_PASSED;
}

static uint32_t count_passed(const Worker *self, GHashTable *records, const GArray *tests) {
    uint32_t count = 0;
    for (guint i = 0; records && i < tests->len; i++) {
        count += has_passed(records, test_at(self, tests, i));
    }
    return count;
}

/* Runs those of the tests that have not yet been run without a mutant. */
static bool check_unchanged(Worker *self, const GArray *tests, Variant unchanged, GError **error) {
    g_autoptr(GArray) unchecked = select_tests(self, tests, TEST_CHECKED, 0);
    g_autoptr(GHashTable) records = run_tests(self, unchecked, unchanged, false, WIDE_MARGIN_SECONDS, error);
    for (guint i = 0; records && i < unchecked->len; i++) {
        uint32_t index = g_array_index(unchecked, uint32_t, i);
        const Test *test = test_at(self, unchecked, i);
        const TestRecord *record = g_hash_table_lookup(records, test->name);
        bool is_reliable = record && has_passed(records, test) == (test->outcome == OUTCOME_PASS);
        self->facts[index] |= TEST_CHECKED | (is_reliable ? 0 : TEST_UNRELIABLE);
        if (record) {
            self->seconds[index] = record->verdict == VERDICT_TIMED_OUT
                                       ? self->plan->slowest_passing
                                       : MAX(self->seconds[index], record->seconds);
        }
    }
    return records != NULL;
}

/* Tells whether the mutant breaks one of the passing tests, and else counts them as kept. */
static bool breaks_any(Worker *self, const GArray *tests, const VariantPair *variants, Trial *trial) {
    Variant variant = variants->changed;
    variant.stops_at_failure = true;
    for (;;) {
        g_autoptr(GArray) reliable = select_tests(self, tests, TEST_UNRELIABLE, 0);
        g_autoptr(GHashTable) records = run_tests(self, reliable, variant, true, WIDE_MARGIN_SECONDS, NULL);
        if (!records || count_passed(self, records, reliable) == reliable->len) {
            trial->kept += reliable->len;
            return !records;
        }
        g_autoptr(GArray) failed = g_array_new(false, false, sizeof(uint32_t));
        for (guint i = 0; i < reliable->len; i++) {
            const Test *test = test_at(self, reliable, i);
            if (g_hash_table_contains(records, test->name) && !has_passed(records, test)) {
                g_array_append_val(failed, g_array_index(reliable, uint32_t, i));
            }
        }
        check_unchanged(self, failed, variants->unchanged, NULL);
        g_autoptr(GArray) broken = select_tests(self, failed, TEST_UNRELIABLE, 0);
        if (broken->len) {
            self->facts[g_array_index(broken, uint32_t, 0)] |= TEST_SENSITIVE;
        }
        if (broken->len || !failed->len) {
            return true;
        }
        variant.stops_at_failure = false; /* to learn of all the unreliable ones at once */
    }
}

static TrialState judge_survivor(Worker *self, const Target *target, const VariantPair *variants,
                                 Trial *trial) {
    g_autoptr(GArray) sensitive = select_tests(self, target->passing, TEST_SENSITIVE, TEST_SENSITIVE);
    g_autoptr(GArray) others = select_tests(self, target->passing, TEST_SENSITIVE, 0);
    if (breaks_any(self, sensitive, variants, trial) || breaks_any(self, others, variants, trial)) {
        return TRIAL_BREAKS;
    }
    g_autoptr(GArray) failing = select_tests(self, target->failing, TEST_UNRELIABLE, 0);
    g_autoptr(GHashTable) records =
        run_tests(self, failing, variants->changed, true, WIDE_MARGIN_SECONDS, NULL);
    uint32_t mended = count_passed(self, records, failing);
    for (guint i = 0; records && i < failing->len; i++) {
        self->progress->is_mended[g_array_index(failing, uint32_t, i)] |=
            has_passed(records, test_at(self, failing, i));
    }
    trial->mends_all_tried = mended == failing->len;
    trial->mended = MAX(trial->mended, mended);
    return TRIAL_MENDS;
}

bool trial_build(Worker *self, uint32_t mutant, Variant variant, GError **error) {
    g_autoptr(GHashTable) records = run_tests(self, plan_target_of(self->plan, mutant)->leading, variant,
                                              false, TIGHT_MARGIN_SECONDS, error);
    return records != NULL;
}

bool trial_run(Worker *self, uint32_t mutant, const VariantPair *variants) {
    const Target *target = plan_target_of(self->plan, mutant);
    Trial *trial = &self->progress->trials[mutant];
    g_autoptr(GError) error = NULL;
    if (self->progress->is_closed) {
        return false;
    }
    if (!check_unchanged(self, target->leading, variants->unchanged, &error)) {
        g_autofree char *problem =
            g_strconcat("the unchanged tests cannot run in confinement: ", error->message, NULL);
        progress_set_problem(self->progress, problem);
        return false;
    }
    *self->assignment->current = mutant;
    g_autoptr(GArray) leading = select_tests(self, target->leading, TEST_UNRELIABLE, 0);
    g_autoptr(GHashTable) records =
        run_tests(self, leading, variants->changed, true, TIGHT_MARGIN_SECONDS, &error);
    trial->mended = count_passed(self, records, leading);
    TrialState state = !records || !leading->len ? TRIAL_UNBUILT
                       : trial->mended           ? judge_survivor(self, target, variants, trial)
                                                 : TRIAL_FAILS;
    bool is_damaged = worker_is_damaged(self);
    progress_settle(self->progress, self->plan, mutant, is_damaged ? TRIAL_FAILS : state);
    *self->assignment->current = NO_INDEX;
    return !is_damaged && (!error || g_error_matches(error, FAULTLINE_ERROR, FAULTLINE_ERROR_RED));
}
