/* Sets up a worker inside its confinement, and gives it one mutant or batch after another. */
#include "experiment/mutants/worker.h"

#include <sys/stat.h>

/* The whole suite may take this many times its recorded time, and so many of its tests may hang. */
enum { SUITE_SLOWDOWN = 20, SLOW_TESTS_AWAITED = 3 };

static char *stamp_of(const Worker *self, const char *path) {
    g_autofree char *whole = g_build_filename(self->assignment->options.root, path, NULL);
    struct stat status;
    return stat(whole, &status) != 0
               ? g_strdup("")
               : g_strdup_printf("%jd %jd.%ld %o", (intmax_t)status.st_size, (intmax_t)status.st_mtim.tv_sec,
                                 status.st_mtim.tv_nsec, status.st_mode);
}

static void add_stamp(Worker *self, const char *path) {
    if (path && !g_hash_table_contains(self->stamps, path)) {
        g_hash_table_insert(self->stamps, (char *)path, stamp_of(self, path));
    }
}

/* A mutant may wipe the project in the worker's overlay, and every later mutant would then fail. */
bool worker_is_damaged(const Worker *self) {
    GHashTableIter each;
    g_hash_table_iter_init(&each, self->stamps);
    for (void *path, *stamp; g_hash_table_iter_next(&each, &path, &stamp);) {
        g_autofree char *now = stamp_of(self, path);
        if (!g_str_equal(now, stamp)) {
            return true;
        }
    }
    return false;
}

/* Nothing is freed: the process ends with its task, and all that the runner has started is killed. */
static bool worker_open(Worker *self, const Assignment *assignment, bool has_overlay) {
    const MutantPlan *plan = assignment->plan;
    uint32_t test_count = plan->spectrum->test_count;
    g_autoptr(GError) error = NULL;
    *self = (Worker){assignment,
                     plan,
                     assignment->progress,
                     session_open_in(&assignment->options,
                                     has_overlay ? assignment->home : assignment->scratch, NULL, &error),
                     g_new0(uint8_t, test_count),
                     g_new(double, test_count),
                     g_hash_table_new(g_str_hash, g_str_equal)};
    if (!self->session) {
        progress_set_problem(self->progress, error->message);
        return false;
    }
    for (uint32_t i = 0; i < test_count; i++) {
        /* A failing test may have hung until its time was up. */
        self->seconds[i] = MIN(plan->spectrum->tests[i].seconds, 2 * plan->slowest_passing + 1);
    }
    for (guint i = 0; i < plan->targets->len; i++) {
        const Target *target = &g_array_index(plan->targets, Target, i);
        const Test *test = &plan->spectrum->tests[g_array_index(target->leading, uint32_t, 0)];
        add_stamp(self, target->path);
        add_stamp(self, test->file);
        add_stamp(self, test->input);
    }
    return true;
}

static VariantFile mutated_file(const MutantPlan *plan, uint32_t mutant) {
    const Target *target = plan_target_of(plan, mutant);
    return (VariantFile){target->path, g_string_free_to_bytes(mutation_apply(
                                           &plan_mutant(plan, mutant)->mutation, target->tree))};
}

static VariantFile original_file(const MutantPlan *plan, uint32_t mutant) {
    const Target *target = plan_target_of(plan, mutant);
    return (VariantFile){target->path, g_bytes_new_static(target->tree->text, target->tree->length)};
}

bool worker_try_alone(Worker *self, uint32_t mutant) {
    VariantFile changed = mutated_file(self->plan, mutant);
    VariantFile unchanged = original_file(self->plan, mutant);
    bool goes_on = trial_run(self, mutant, &(VariantPair){{&changed, 1}, {&unchanged, 1}});
    g_bytes_unref(changed.contents);
    g_bytes_unref(unchanged.contents);
    return goes_on;
}

void worker_search(bool has_overlay, void *assignment) {
    Worker self;
    bool goes_on = worker_open(&self, assignment, has_overlay);
    for (uint32_t mutant; goes_on && (mutant = progress_take(self.progress, self.plan,
                                                             self.assignment->number, false)) != NO_INDEX;) {
        bool shares_build =
            plan_mutant(self.plan, mutant)->can_combine && !self.progress->trials[mutant].needs_own_build;
        goes_on = shares_build ? batch_run(&self, mutant) : worker_try_alone(&self, mutant);
    }
}

static bool has_passed(GHashTable *records, const char *name) {
    const TestRecord *record = records ? g_hash_table_lookup(records, name) : NULL;
    return record && record->verdict == VERDICT_PASSED;
}

static bool any_has_failed(GHashTable *records) {
    GHashTableIter each;
    g_hash_table_iter_init(&each, records);
    for (void *record; g_hash_table_iter_next(&each, NULL, &record);) {
        if (verdict_is_failure(((TestRecord *)record)->verdict)) {
            return true;
        }
    }
    return false;
}

/* Some tests are reported only when they are asked for by name, such as a random example, or a module that
 * failed to load and now does. Returns NULL if those cannot be run. */
static GHashTable *add_missing_tests(Worker *self, GHashTable *records, const Variant *variant) {
    const Spectrum *spectrum = self->plan->spectrum;
    g_autoptr(TestSelection) missing = selection_only(NULL);
    for (uint32_t i = 0; i < spectrum->test_count; i++) {
        if (!g_hash_table_contains(records, spectrum->tests[i].name)) {
            selection_add(missing, spectrum->tests[i].name);
        }
    }
    GHashTable *more = missing->names->len ? session_try(self->session, missing, variant, NULL) : records;
    for (guint i = 0; more && i < missing->names->len; i++) {
        TestRecord *record = g_hash_table_lookup(more, missing->names->pdata[i]);
        if (record) {
            g_hash_table_insert(records, record->name, record);
        }
    }
    return more ? records : NULL;
}

/* A test that is skipped or missing with the mutant has not passed. */
void worker_check_suite(bool has_overlay, void *assignment) {
    Worker self;
    if (!worker_open(&self, assignment, has_overlay)) {
        return;
    }
    const Spectrum *spectrum = self.plan->spectrum;
    uint32_t mutant = self.assignment->mutant;
    VariantFile file = mutated_file(self.plan, mutant);
    Variant variant = {&file, 1, .is_cold = true, .timeout = 10 + 10 * self.plan->slowest_passing};
    variant.deadline = progress_deadline(self.progress, variant.timeout * SLOW_TESTS_AWAITED +
                                                            SUITE_SLOWDOWN * self.plan->all_seconds);
    GHashTable *records = session_try(self.session, selection_all((Shard){0, 1}), &variant, NULL);
    records = records ? add_missing_tests(&self, records, &variant) : NULL;
    TestSelection *lost = selection_only(NULL);
    Trial *trial = &self.progress->trials[mutant];
    uint32_t passed[OUTCOME_FAIL + 1] = {0};
    for (uint32_t i = 0; i < spectrum->test_count; i++) {
        const Test *test = &spectrum->tests[i];
        if (has_passed(records, test->name)) {
            passed[test->outcome]++;
        } else if (test->outcome == OUTCOME_PASS) {
            selection_add(lost, test->name);
        }
    }
    bool breaks = !records || worker_is_damaged(&self);
    file = original_file(self.plan, mutant);
    variant.deadline = 0;
    GHashTable *unchanged =
        lost->names->len && !breaks ? session_try(self.session, lost, &variant, NULL) : NULL;
    for (guint i = 0; i < lost->names->len; i++) {
        breaks |= has_passed(unchanged, lost->names->pdata[i]);
    }
    trial->mended = passed[OUTCOME_FAIL];
    trial->kept = passed[OUTCOME_PASS];
    trial->unjudged = lost->names->len;
    trial->all_pass =
        !breaks && trial->mended + trial->kept == spectrum->test_count && !any_has_failed(records);
    trial->state = !trial->mended ? TRIAL_FAILS : breaks ? TRIAL_BREAKS : TRIAL_MENDS;
    trial->ran_suite = true;
}
