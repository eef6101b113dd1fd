/* A victim is a test that fails in the suite and passes alone. The tests that ran before it are searched for
 * a smallest set after which it fails, starting with quick ones that touch the same shared variables. The
 * answer is then tried on the other victims, since one polluter often has many. */
#include "experiment/order.h"

#include <math.h>

#include "experiment/failures.h"
#include "experiment/order_command.h"
#include "experiment/search.h"
#include "experiment/shared_state.h"

enum {
    MOST_REVERSED = 30, /* failures that are rerun backwards */
    TESTS_NAMED = 3,
};

typedef struct {
    SearchItem item;
    const Test *test;
} Candidate;

typedef struct {
    const Experiment *experiment;
    const Test *victim;
    unsigned runs;
    bool loads_all; /* of the suite's modules, which lets one warm process serve every question */
} Inquiry;

static int compare_positions(const void *a, const void *b) {
    uint32_t left = (*(Candidate *const *)a)->test->position,
             right = (*(Candidate *const *)b)->test->position;
    return (left > right) - (left < right);
}

/* The Tests of the candidates in the suite's order, and then the victim. */
static GPtrArray *line_up(const GPtrArray *candidates, const Test *victim) {
    GPtrArray *tests = g_ptr_array_new();
    g_ptr_array_extend(tests, (GPtrArray *)candidates, NULL, NULL);
    g_ptr_array_sort(tests, compare_positions);
    for (guint i = 0; i < tests->len; i++) {
        tests->pdata[i] = (Test *)((Candidate *)tests->pdata[i])->test;
    }
    g_ptr_array_add(tests, (Test *)victim);
    return tests;
}

static GHashTable *run_in_order(Inquiry *self, const GPtrArray *tests) {
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (guint i = 0; i < tests->len; i++) {
        g_ptr_array_add(names, (char *)((Test *)tests->pdata[i])->name);
    }
    feedback_progress(self->experiment->session->job.feedback, "Looking for the test that breaks another",
                      ++self->runs, 0);
    return experiment_try(self->experiment, names,
                          (Variant){.is_ordered = true, .may_load_all = self->loads_all}, NULL);
}

static Answer pollutes(const GPtrArray *candidates, void *data) {
    Inquiry *self = data;
    g_autoptr(GPtrArray) tests = line_up(candidates, self->victim);
    g_autoptr(GHashTable) records = run_in_order(self, tests);
    const TestRecord *record = records ? g_hash_table_lookup(records, self->victim->name) : NULL;
    g_debug("%u tests before the victim: verdict %d", candidates->len, record ? (int)record->verdict : -1);
    return !records ? ANSWER_STOP : record && verdict_is_failure(record->verdict) ? ANSWER_YES : ANSWER_NO;
}

/* A test that ran later can pollute only by being loaded, which is rare. A slow one is best tried last. */
static double weigh(SharedState *shared, const Test *test, const Test *victim) {
    static const double later = 1e-12, same_file = 3, quick_seconds = 0.002;
    if (test->position > victim->position) {
        return later;
    }
    double nearness = 1 + 1 / sqrt(1.0 + victim->position - test->position);
    return nearness * (test->file == victim->file ? same_file : 1) * (1 + shared_state_weigh(shared, test)) /
           (1 + fmax(test->seconds, 0) / quick_seconds);
}

static Cause *describe(SharedState *shared, const GPtrArray *polluters, const Test *victim,
                       bool is_smallest) {
    Cause *cause = cause_new(CAUSE_TEST);
    const Test *likeliest = ((Candidate *)polluters->pdata[0])->test;
    g_autoptr(GPtrArray) tests = line_up(polluters, victim);
    GString *title = g_string_new(NULL);
    g_string_printf(title, "%s fails only after ", victim->name);
    for (guint i = 0; i < MIN(polluters->len, TESTS_NAMED); i++) {
        g_string_append_printf(title, "%s%s", i ? " and " : "",
                               ((Candidate *)polluters->pdata[i])->test->name);
    }
    if (polluters->len > TESTS_NAMED) {
        g_string_append_printf(title, " and %u more", polluters->len - TESTS_NAMED);
    }
    cause->title = g_string_free(title, false);
    cause->proof = g_strdup_printf(
        "It passes alone, and fails when only %s before it.%s",
        polluters->len == 1 ? "that test runs" : "those tests run",
        is_smallest ? "" : " The time ran out before the set was made smaller; --budget gives more.");
    cause->is_confirmed = is_smallest;
    cause->test = g_strdup(likeliest->name);
    cause->file = g_strdup(likeliest->file);
    cause->line = likeliest->line;
    cause->command = polluters->len > TESTS_NAMED ? NULL : order_command(tests);
    g_ptr_array_add(cause->tests, g_strdup(victim->name));
    shared_state_add_places(shared, likeliest, cause);
    return cause;
}

/* The victim must pass alone and fail again after the polluters. Otherwise it is flaky. */
static bool is_steady(Inquiry *self, const GPtrArray *polluters) {
    g_autoptr(GPtrArray) none = g_ptr_array_new();
    return pollutes(none, self) != ANSWER_YES && pollutes(polluters, self) != ANSWER_NO;
}

/* Takes the victims that the same tests pollute out of `victims`. Each is run by itself, as it may pollute
 * too. */
static void claim_victims(const Inquiry *first, const GPtrArray *polluters, GPtrArray *victims,
                          Cause *cause) {
    for (guint i = 0; i < victims->len;) {
        Inquiry other = {first->experiment, victims->pdata[i], first->runs};
        bool is_after = other.victim->position > ((Candidate *)polluters->pdata[0])->test->position;
        if (is_after && pollutes(polluters, &other) == ANSWER_YES) {
            g_ptr_array_add(cause->tests, g_strdup(other.victim->name));
            g_ptr_array_remove_index(victims, i);
        } else {
            i++;
        }
    }
}

/* For tests that pollute only together, or as they are loaded. */
static GPtrArray *search_thoroughly(Search *search, const GPtrArray *earlier, GPtrArray *pool) {
    GPtrArray *polluters = search_heads(search, earlier);
    if (!polluters && !search->is_stopped && pool->len > earlier->len &&
        pollutes(pool, search->data) == ANSWER_YES) {
        polluters = g_ptr_array_new();
        g_ptr_array_extend(polluters, pool, NULL, NULL);
    }
    if (polluters) {
        search_shrink(search, polluters);
    }
    return polluters;
}

static Cause *explain(Inquiry *self, GPtrArray *victims) {
    const Spectrum *spectrum = self->experiment->spectrum;
    g_autoptr(SharedState) shared = shared_state_new(self->experiment->diagnosis, self->victim);
    g_autoptr(GPtrArray) pool = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) earlier = g_ptr_array_new();
    for (const Test *test = spectrum->tests; test < spectrum->tests + spectrum->test_count; test++) {
        if (test != self->victim) {
            g_ptr_array_add(
                pool, g_memdup2(&(Candidate){{weigh(shared, test, self->victim)}, test}, sizeof(Candidate)));
        }
    }
    search_sort(pool);
    for (guint i = 0; i < pool->len && ((Candidate *)pool->pdata[i])->test->position < self->victim->position;
         i++) {
        g_ptr_array_add(earlier, pool->pdata[i]);
    }
    Search search = {pollutes, self};
    self->loads_all = true;
    g_autoptr(GPtrArray) polluters = search_by_halves(&search, earlier);
    self->loads_all = false;
    if (!polluters || !is_steady(self, polluters)) {
        g_clear_pointer(&polluters, g_ptr_array_unref);
        polluters = search_thoroughly(&search, earlier, pool);
        if (!polluters || !is_steady(self, polluters)) {
            return NULL;
        }
    }
    Cause *cause = describe(shared, polluters, self->victim, !search.is_stopped);
    claim_victims(self, polluters, victims, cause);
    return cause;
}

/* The failures were rerun together, which hides a victim whose polluter fails too. Backwards, it passes. */
static GPtrArray *find_victims(Inquiry *self) {
    g_autoptr(GPtrArray) failures = failures_without_cause(self->experiment);
    g_autoptr(GPtrArray) together = g_ptr_array_new_with_free_func(g_free);
    GPtrArray *victims = g_ptr_array_new();
    for (guint i = 0; i < failures->len; i++) {
        const Test *test = failures->pdata[i];
        if (test->passes_alone) {
            g_ptr_array_add(victims, (Test *)test);
        } else if (together->len < MOST_REVERSED && test->seconds < 1) {
            g_ptr_array_add(together, g_memdup2(&(Candidate){.test = test}, sizeof(Candidate)));
        }
    }
    g_ptr_array_sort(together, compare_positions);
    g_autoptr(GPtrArray) backwards = g_ptr_array_new();
    for (guint i = together->len; i-- > 0;) {
        g_ptr_array_add(backwards, (Test *)((Candidate *)together->pdata[i])->test);
    }
    bool may_hide =
        backwards->len > 1 || (backwards->len && self->experiment->session->job.options->reruns == 0);
    g_autoptr(GHashTable) records = may_hide ? run_in_order(self, backwards) : NULL;
    for (guint i = 0; records && i < backwards->len; i++) {
        const TestRecord *record = g_hash_table_lookup(records, ((Test *)backwards->pdata[i])->name);
        if (record && record->verdict == VERDICT_PASSED) {
            g_ptr_array_add(victims, backwards->pdata[i]);
        }
    }
    return victims;
}

char *experiment_order(const Experiment *experiment, GError **error G_GNUC_UNUSED) {
    Inquiry inquiry = {experiment};
    g_autoptr(GPtrArray) victims = find_victims(&inquiry);
    g_autoptr(GPtrArray) causes = cause_list_new();
    while (victims->len && !experiment_must_stop(experiment)) {
        inquiry.victim = g_ptr_array_steal_index(victims, 0);
        Cause *cause = explain(&inquiry, victims);
        if (cause) {
            g_ptr_array_add(causes, cause);
        }
    }
    return causes_encode(causes);
}
