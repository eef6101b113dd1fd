/* A state is known by a hash of its files, so the same state is recognised however it was reached. */
#include "experiment/changes/trials.h"

#include <string.h>

#include "experiment/failures.h"

/* Undoing half of a change may make a test hang. It gets this many times as long as a test should take. */
#define TIME_FACTOR 10.0
#define LEAST_SECONDS 2.0

Trials *trials_new(const Experiment *experiment) {
    Trials *self = g_new(Trials, 1);
    *self = (Trials){*experiment, g_ptr_array_new(),
                     .results = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL)};
    for (uint32_t i = 0; i < experiment->spectrum->test_count; i++) {
        const Test *test = &experiment->spectrum->tests[i];
        self->slowest_pass = MAX(self->slowest_pass, test->outcome == OUTCOME_PASS ? test->seconds : 0);
    }
    return self;
}

void trials_free(Trials *self) {
    g_ptr_array_unref(self->company);
    g_hash_table_unref(self->results);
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

void trials_run(Trials *self, Snapshot *state, const GPtrArray *tests, TrialResult *results) {
    g_autoptr(GArray) files = g_array_new(false, false, sizeof(VariantFile));
    SNAPSHOT_EACH(node, state) {
        FileState file = snapshot_state(node);
        g_array_append_vals(files, &(VariantFile){snapshot_path(node), file.contents, file.is_executable}, 1);
    }
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    double usual = self->slowest_pass;
    for (guint i = 0; i < tests->len; i++) {
        const Test *test = tests->pdata[i];
        g_ptr_array_add(names, (char *)test->name);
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
        if (!is_stopped) {
            g_hash_table_insert(self->results, g_strconcat(hash, test->name, NULL),
                                GINT_TO_POINTER(results[i]));
        }
    }
    g_debug("%.7s: %u files, %u tests, result %d in %.2f s%s%s", hash, files->len, tests->len, results[0],
            self->last_seconds, problem ? ": " : "", problem ? problem->message : "");
}

TrialResult trials_ask(Trials *self, Snapshot *state, const Test *test) {
    if (g_tree_nnodes(state) == 0) {
        return TRIAL_FAILED;
    }
    g_autofree char *hash = hash_of(state);
    g_autofree char *key = g_strconcat(hash, test->name, NULL);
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
    return results[0];
}
