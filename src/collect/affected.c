#include "collect/affected.h"

#include <stdlib.h>
#include <sys/stat.h>

struct Baseline {
    const RunJob *job;
    StoredRun *run;
    bool *changed, *ran; /* by file */
    GPtrArray *standing; /* names */
    GHashTable *spared;
    const Recorder *recorder;
    unsigned carried;
};

void baseline_free(Baseline *self) {
    g_clear_pointer(&self->run, stored_run_close);
    g_ptr_array_unref(self->standing);
    g_hash_table_unref(self->spared);
    g_free(self->changed);
    g_free(self->ran);
    g_free(self);
}

static bool input_has_changed(const Baseline *self, const char *input) {
    g_autofree char *path = g_canonicalize_filename(input, self->job->options->root);
    int64_t started = strtoll(stored_run_property(self->run, "started"), NULL, 10);
    struct stat status;
    return stat(path, &status) != 0 ||
           status.st_ctim.tv_sec * G_USEC_PER_SEC + status.st_ctim.tv_nsec / 1000 >= started;
}

static bool weigh_test(TestRecord *record, void *data, GError **error G_GNUC_UNUSED) {
    Baseline *self = data;
    /* Of a test that ran no line, nothing says what it depends on. */
    bool stands =
        (record->verdict == VERDICT_PASSED || record->verdict == VERDICT_SKIPPED) && record->lines->len;
    for (unsigned i = 0; i < record->lines->len; i++) {
        const StoredLine *line =
            &g_array_index(self->run->lines, StoredLine, g_array_index(record->lines, Hit, i).id);
        uint32_t file = line->file;
        if (file != NO_FILE) {
            /* Who reads a module of constants is known only by their names. */
            self->ran[file] |= (line->function && *line->function) ||
                               g_array_index(self->run->files, StoredFile, file).role != ROLE_SOURCE;
            stands = stands && !self->changed[file];
        }
    }
    if (stands && !(record->input && input_has_changed(self, record->input))) {
        g_ptr_array_add(self->standing, g_steal_pointer(&record->name));
    }
    return true;
}

/* Fails with the reason why no earlier result can stand. */
static bool weigh(Baseline *self, const char *folder, GError **error) {
    const RunOptions *options = self->job->options;
    if (!stored_run_exists(folder)) {
        return fail(error, "there is no earlier run");
    }
    if (!(self->run = stored_run_open(folder, error))) {
        return false;
    }
    if (!*stored_run_property(self->run, "runner") ||
        !g_str_equal(stored_run_property(self->run, "suite"), options->suite)) {
        return fail(error, "the last run had other options");
    }
    const StoredFile *files = (StoredFile *)self->run->files->data;
    unsigned count = self->run->files->len;
    self->changed = g_new(bool, count);
    self->ran = g_new0(bool, count);
    for (unsigned i = 0; i < count; i++) {
        self->changed[i] = stored_file_has_changed(&files[i], options->root);
    }
    if (!stored_run_visit(self->run, weigh_test, self, error)) {
        return false;
    }
    for (unsigned i = 0; i < count; i++) {
        if (self->changed[i] && !self->ran[i]) {
            return fail(error, "%s has changed, and any test may depend on it", files[i].path);
        }
    }
    return true;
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
    bool ok = run_writer_copy(writer, self->run, self->changed, still_exists, self, error);
    *count = self->carried;
    return ok;
}
