/* A state is known by a hash of its files, so the same state is recognised however it was reached.
 *
 * A test may fail in another way merely because it runs alone: it counts on what an earlier test prepares. So
 * one that keeps doing that is tried on today's files, alone and then after the earlier tests of its file. */
#include "experiment/changes/trials.h"

#include <string.h>

#include "experiment/failures.h"

/* Undoing half of a change may make a test hang. It gets this many times as long as a test should take. */
#define TIME_FACTOR 10.0
#define LEAST_SECONDS 2.0

enum { DIFFERENCES_BEFORE_CHECK = 2 };

/* What has been learnt of how a test behaves in trials. */
typedef struct {
    unsigned differences;
    bool is_understood;
    bool needs_escort; /* the earlier tests of its file */
} Habit;

Trials *trials_new(const Experiment *experiment) {
    Trials *self = g_new(Trials, 1);
    *self = (Trials){*experiment, g_ptr_array_new(),
                     .results = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
                     .habits = g_hash_table_new_full(NULL, NULL, NULL, g_free)};
    for (uint32_t i = 0; i < experiment->spectrum->test_count; i++) {
        const Test *test = &experiment->spectrum->tests[i];
        self->slowest_pass = MAX(self->slowest_pass, test->outcome == OUTCOME_PASS ? test->seconds : 0);
    }
    return self;
}

void trials_free(Trials *self) {
    g_ptr_array_unref(self->company);
    g_hash_table_unref(self->results);
    g_hash_table_unref(self->habits);
    g_free(self);
}

static char *hash_of(Snapshot *state) {
    g_autoptr(GChecksum) sum = g_checksum_new(G_CHECKSUM_SHA1);
    SNAPSHOT_EACH(node, state) {
        FileState file = snapshot_state(node);
        gssize size = file.contents ? (gssize)g_bytes_get_size(file.contents) : -1;
        g_autofree char *head = g_strdup_printf("%zd %d %s", size, file.is_executable, snapshot_path(node));
        g_checksum_update(sum, (const guchar *)head, (gssize)strlen(head) + 1);
        if (size > 0) {
            g_checksum_update(sum, g_bytes_get_data(file.contents, NULL), size);
        }
    }
    return g_strdup(g_checksum_get_string(sum));
}

static bool has_hung(const Trials *self, const Test *test) {
    double limit = self->experiment.session->job.options->timeout;
    return test->outcome == OUTCOME_FAIL && test->seconds >= 0.9 * (limit > 0 ? limit : RUN_DEFAULT_TIMEOUT);
}

static TrialResult judge(const Trials *self, const Test *test, const TestRecord *record) {
    if (!record) {
        return TRIAL_ABSENT;
    }
    if (record->verdict == VERDICT_PASSED) {
        return TRIAL_PASSED;
    }
    bool is_same = record->verdict == VERDICT_TIMED_OUT ? has_hung(self, test)
                                                        : failures_are_alike(test->message, record->message);
    return verdict_is_failure(record->verdict) && is_same ? TRIAL_FAILED : TRIAL_DIFFERS;
}

static Habit *habit_of(const Trials *self, const Test *test) {
    if (!g_hash_table_contains(self->habits, test)) {
        g_hash_table_insert(self->habits, (Test *)test, g_new0(Habit, 1));
    }
    return g_hash_table_lookup(self->habits, test);
}

/* Adds the test's name, after those of its escort. */
static void add_names(const Trials *self, const Test *test, GHashTable *seen, GPtrArray *names) {
    const Spectrum *spectrum = self->experiment.spectrum;
    for (uint32_t i = 0; habit_of(self, test)->needs_escort && i < spectrum->test_count; i++) {
        const Test *other = &spectrum->tests[i];
        if (other->file == test->file && other->position < test->position &&
            g_hash_table_add(seen, (Test *)other)) {
            g_ptr_array_add(names, (char *)other->name);
        }
    }
    if (g_hash_table_add(seen, (Test *)test)) {
        g_ptr_array_add(names, (char *)test->name);
    }
}

static char *key_of(const Trials *self, const char *hash, const Test *test) {
    return g_strconcat(hash, habit_of(self, test)->needs_escort ? "+" : "", test->name, NULL);
}

void trials_run(Trials *self, Snapshot *state, const GPtrArray *tests, TrialResult *results) {
    g_autoptr(GArray) files = g_array_new(false, false, sizeof(VariantFile));
    SNAPSHOT_EACH(node, state) {
        FileState file = snapshot_state(node);
        g_array_append_vals(files, &(VariantFile){snapshot_path(node), file.contents, file.is_executable}, 1);
    }
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    double usual = self->slowest_pass;
    for (guint i = 0; i < tests->len; i++) {
        const Test *test = tests->pdata[i];
        add_names(self, test, seen, names);
        usual = MAX(usual, has_hung(self, test) ? 0 : test->seconds);
    }
    feedback_progress(self->experiment.session->job.feedback, "Looking for the change that broke the tests",
                      ++self->count, 0);
    Variant variant = {(VariantFile *)files->data, files->len,
                       .timeout = LEAST_SECONDS + TIME_FACTOR * usual};
    int64_t started = g_get_monotonic_time();
    g_autoptr(GError) problem = NULL;
    g_autoptr(GHashTable) records = experiment_try(&self->experiment, names, variant, &problem);
    self->last_seconds = (double)(g_get_monotonic_time() - started) / G_USEC_PER_SEC;
    bool is_stopped = !records && experiment_must_stop(&self->experiment);
    g_autofree char *hash = hash_of(state);
    for (guint i = 0; i < tests->len; i++) {
        const Test *test = tests->pdata[i];
        results[i] = is_stopped ? TRIAL_STOPPED
                     : records  ? judge(self, test, g_hash_table_lookup(records, test->name))
                                : TRIAL_UNBUILT;
        habit_of(self, test)->is_understood |= results[i] == TRIAL_PASSED || results[i] == TRIAL_FAILED;
        if (!is_stopped) {
            g_hash_table_insert(self->results, key_of(self, hash, test), GINT_TO_POINTER(results[i]));
        }
    }
    g_debug("%.7s: %u files, %u tests, result %d in %.2f s%s%s", hash, files->len, tests->len, results[0],
            self->last_seconds, problem ? ": " : "", problem ? problem->message : "");
}

/* Tells whether the test turns out to need an escort. The others of its file then get one too. */
static bool learn_habit(Trials *self, const Test *test) {
    Habit *habit = habit_of(self, test);
    if (habit->is_understood || !test->file || ++habit->differences != DIFFERENCES_BEFORE_CHECK) {
        return false;
    }
    g_autoptr(Snapshot) today = snapshot_new();
    g_autoptr(GPtrArray) tests = g_ptr_array_new();
    g_ptr_array_add(tests, (Test *)test);
    TrialResult result;
    trials_run(self, today, tests, &result);
    if (result != TRIAL_DIFFERS) {
        return false;
    }
    habit->needs_escort = true;
    trials_run(self, today, tests, &result);
    habit->needs_escort = result == TRIAL_FAILED;
    const Spectrum *spectrum = self->experiment.spectrum;
    for (const Test *other = spectrum->tests; other < spectrum->tests + spectrum->test_count; other++) {
        if (habit->needs_escort && other->file == test->file) {
            habit_of(self, other)->needs_escort = true;
        }
    }
    return habit->needs_escort;
}

TrialResult trials_ask(Trials *self, Snapshot *state, const Test *test) {
    if (g_tree_nnodes(state) == 0) {
        return TRIAL_FAILED;
    }
    g_autofree char *hash = hash_of(state);
    g_autofree char *key = key_of(self, hash, test);
    if (g_hash_table_contains(self->results, key)) {
        return GPOINTER_TO_INT(g_hash_table_lookup(self->results, key));
    }
    g_autoptr(GPtrArray) tests = g_ptr_array_new();
    g_ptr_array_add(tests, (Test *)test);
    for (guint i = 0; i < self->company->len; i++) {
        if (self->company->pdata[i] != test && !has_hung(self, self->company->pdata[i])) {
            g_ptr_array_add(tests, self->company->pdata[i]);
        }
    }
    g_autofree TrialResult *results = g_new(TrialResult, tests->len);
    trials_run(self, state, tests, results);
    return results[0] == TRIAL_DIFFERS && learn_habit(self, test) ? trials_ask(self, state, test)
                                                                  : results[0];
}
