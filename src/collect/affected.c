/* The snapshot tells what has changed, and collect/impact.h which files that reaches. What is left to do here
 * is to go through the earlier tests. */
#include "collect/affected.h"

#include <sys/stat.h>

#include "collect/impact.h"

/* Variables that act on compilers, interpreters and test runners, whether or not the project names them. */
#define TOOL_VARIABLES                                                                                       \
    "^(PATH|TZ|LANG|CC|CXX|CLASSPATH|VIRTUAL_ENV|\\w*FLAGS|\\w*SAN_OPTIONS|"                                 \
    "(LC_|LD_|PYTHON|PYTEST_(?!CURRENT)|DJANGO_|JAVA_|MAVEN_|GRADLE_|GTEST_|CTEST_|NODE_|GO|CARGO_|RUST)"    \
    "\\w*)$"

struct Baseline {
    const RunJob *job;
    StoredRun *run;
    GHashTable *changed; /* paths */
    bool *is_changed;    /* by file of the run */
    bool *is_reached, *is_used;
    GHashTable *reached; /* paths */
    GPtrArray *standing; /* names */
    GHashTable *spared;  /* those of them that were selected */
    const Recorder *recorder;
    unsigned carried;
};

void baseline_free(Baseline *self) {
    g_clear_pointer(&self->run, stored_run_close);
    g_clear_pointer(&self->reached, g_hash_table_unref);
    g_clear_pointer(&self->changed, g_hash_table_unref);
    g_ptr_array_unref(self->standing);
    g_hash_table_unref(self->spared);
    g_free(self->is_changed);
    g_free(self->is_reached);
    g_free(self->is_used);
    g_free(self);
}

static bool run_mentions(const Baseline *self, const Snapshot *snapshot, const char *name) {
    g_autofree char *escaped = g_regex_escape_string(name, -1);
    g_autofree char *pattern = g_strdup_printf("[\"'.$({]%s\\b", escaped);
    g_autoptr(GRegex) use = g_regex_new(pattern, G_REGEX_RAW, 0, NULL);
    for (unsigned i = 0; use && i < self->run->files->len; i++) {
        bool existed;
        GBytes *text = snapshot_text(snapshot, g_array_index(self->run->files, StoredFile, i).path, &existed);
        if (text && g_regex_match_full(use, g_bytes_get_data(text, NULL), (gssize)g_bytes_get_size(text), 0,
                                       0, NULL, NULL)) {
            return true;
        }
    }
    return false;
}

static bool check_surroundings(const Baseline *self, const Snapshot *snapshot, GError **error) {
    const char *dependency = snapshot_changed_dependency(snapshot);
    if (dependency) {
        return fail(error, "the dependency %s has changed", dependency);
    }
    g_autoptr(GPtrArray) variables = snapshot_changed_variables(snapshot);
    for (unsigned i = 0; i < variables->len; i++) {
        const char *name = variables->pdata[i];
        bool is_shells = g_str_equal(name, "_") || g_str_equal(name, "OLDPWD");
        if (!is_shells &&
            (g_regex_match_simple(TOOL_VARIABLES, name, 0, 0) || run_mentions(self, snapshot, name))) {
            return fail(error, "the environment variable %s has changed", name);
        }
    }
    return true;
}

/* With --each, a changed input is the concern of its own test alone. */
static bool note_input(TestRecord *record, void *data, GError **error G_GNUC_UNUSED) {
    if (record->input) {
        g_hash_table_add(data, g_steal_pointer(&record->input));
    }
    return true;
}

static bool find_reached_files(Baseline *self, const Snapshot *snapshot, GError **error) {
    g_autoptr(GPtrArray) changed = snapshot_changed_files(snapshot);
    g_autoptr(GHashTable) inputs = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    if (self->job->options->inputs && !stored_run_visit(self->run, note_input, inputs, error)) {
        return false;
    }
    g_autoptr(GPtrArray) others = g_ptr_array_new();
    self->changed = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (unsigned i = 0; i < changed->len; i++) {
        g_hash_table_add(self->changed, g_strdup(changed->pdata[i]));
        if (!g_hash_table_contains(inputs, changed->pdata[i])) {
            g_ptr_array_add(others, changed->pdata[i]);
        }
    }
    self->reached = impact_find(self->job->options, self->run, snapshot, others, error);
    return self->reached != NULL;
}

static bool input_has_changed(const Baseline *self, const char *input) {
    struct stat status;
    int64_t started = g_ascii_strtoll(stored_run_property(self->run, "started"), NULL, 10);
    return g_path_is_absolute(input)
               ? stat(input, &status) != 0 ||
                     status.st_ctim.tv_sec * G_USEC_PER_SEC + status.st_ctim.tv_nsec / 1000 >= started
               : g_hash_table_contains(self->changed, input);
}

static bool weigh_test(TestRecord *record, void *data, GError **error) {
    Baseline *self = data;
    if (record->passes_alone && record->verdict != VERDICT_FLAKY) {
        return fail(error, "%s depends on the tests before it", record->name);
    }
    /* Of a test that ran no line, nothing says what it depends on. */
    bool stands = (record->verdict == VERDICT_PASSED || record->verdict == VERDICT_SKIPPED) &&
                  record->lines->len &&
                  !(record->file && g_hash_table_contains(self->reached, record->file)) &&
                  !(record->input && input_has_changed(self, record->input));
    for (unsigned i = 0; i < record->lines->len; i++) {
        uint32_t file =
            g_array_index(self->run->lines, StoredLine, g_array_index(record->lines, Hit, i).id).file;
        if (file != NO_FILE) {
            self->is_used[file] = true;
            stands = stands && !self->is_reached[file];
        }
    }
    if (stands) {
        g_ptr_array_add(self->standing, g_steal_pointer(&record->name));
    }
    return true;
}

static bool weigh_tests(Baseline *self, GError **error) {
    const StoredFile *files = (StoredFile *)self->run->files->data;
    unsigned count = self->run->files->len;
    self->is_changed = g_new(bool, count);
    self->is_reached = g_new(bool, count);
    self->is_used = g_new0(bool, count);
    for (unsigned i = 0; i < count; i++) {
        self->is_changed[i] = stored_file_has_changed(&files[i], self->job->options->root);
        self->is_reached[i] = g_hash_table_contains(self->reached, files[i].path);
    }
    if (!stored_run_visit(self->run, weigh_test, self, error)) {
        return false;
    }
    /* Code that no test is seen to run may still run before the tests, or in a process without probes. */
    for (unsigned i = 0; i < count; i++) {
        if (self->is_changed[i] &&
            (!self->is_reached[i] || (!self->is_used[i] && files[i].role != ROLE_TEST))) {
            return fail(error, "%s has changed, and any test may depend on it", files[i].path);
        }
    }
    return true;
}

/* Fails with the reason why no earlier result can stand. */
static bool weigh(Baseline *self, const char *folder, GError **error) {
    if (!stored_run_exists(folder)) {
        return fail(error, "there is no earlier run");
    }
    if (!(self->run = stored_run_open(folder, error))) {
        return false;
    }
    if (!*stored_run_property(self->run, "runner") ||
        !g_str_equal(stored_run_property(self->run, "suite"), self->job->options->suite)) {
        return fail(error, "the last run had other options");
    }
    g_autoptr(Snapshot) snapshot = snapshot_load(self->job, self->run);
    if (!snapshot) {
        return fail(error, "the state of the project at the last run is not known");
    }
    return check_surroundings(self, snapshot, error) && find_reached_files(self, snapshot, error) &&
           weigh_tests(self, error);
}

Baseline *baseline_apply(const char *folder, const RunJob *job, TestSelection *tests) {
    g_autoptr(Baseline) self = g_new(Baseline, 1);
    *self = (Baseline){.job = job,
                       .standing = g_ptr_array_new_with_free_func(g_free),
                       .spared = g_hash_table_new(g_str_hash, g_str_equal)};
    g_autoptr(GError) reason = NULL;
    if (!weigh(self, folder, &reason)) {
        feedback_remark(job->feedback, "Running all tests: %s", reason->message);
        return NULL;
    }
    for (unsigned i = 0; i < self->standing->len; i++) {
        if (selection_remove(tests, self->standing->pdata[i])) {
            g_hash_table_add(self->spared, self->standing->pdata[i]);
        }
    }
    return g_steal_pointer(&self);
}

static bool still_exists(const TestRecord *record, void *data) {
    Baseline *self = data;
    bool exists = g_hash_table_contains(self->spared, record->name) &&
                  recorder_has_omitted(self->recorder, record->name);
    self->carried += exists;
    return exists;
}

bool baseline_carry_over(Baseline *self, const Recorder *recorder, RunWriter *writer, unsigned *count,
                         GError **error) {
    self->recorder = recorder;
    for (unsigned i = 0; i < self->run->lines->len; i++) {
        g_array_index(self->run->lines, StoredLine, i).changed = 0; /* dated anew */
    }
    bool ok = run_writer_copy(writer, self->run, self->is_changed, still_exists, self, error);
    *count = self->carried;
    return ok;
}
