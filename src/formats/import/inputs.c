/* Lists the files below the given paths, tells the kind of each, and hands it to that kind's reader. */
#include "formats/import/inputs.h"

#include <omp.h>
#include <string.h>
#include <sys/stat.h>

#include "formats/import/kinds.h"

typedef struct {
    char *path;
    bool is_named; /* by the user, rather than found in a folder */
    const InputKind *kind;
    GError *error;
} InputFile;

static void input_file_clear(void *pointer) {
    InputFile *file = pointer;
    g_free(file->path);
    g_clear_error(&file->error);
}

static int compare_files(const void *left, const void *right) {
    return strcmp(((const InputFile *)left)->path, ((const InputFile *)right)->path);
}

static bool list_files(GArray *files, const char *path, bool is_named, GError **error) {
    struct stat status;
    if (stat(path, &status) != 0) {
        return !is_named || fail_errno(error, path, "open");
    }
    if (S_ISREG(status.st_mode)) {
        g_array_append_vals(files, &(InputFile){g_strdup(path), is_named}, 1);
        return true;
    }
    if (!S_ISDIR(status.st_mode)) {
        return !is_named || fail_at(error, path, 0, "it is no regular file; save the data to one first");
    }
    if (!is_named && g_file_test(path, G_FILE_TEST_IS_SYMLINK)) {
        return true;
    }
    g_autoptr(GDir) folder = g_dir_open(path, 0, NULL);
    if (!folder) {
        return fail_errno(error, path, "open");
    }
    for (const char *name; (name = g_dir_read_name(folder));) {
        g_autofree char *child = g_build_filename(path, name, NULL);
        bool is_foreign =
            g_strv_contains((const char *const[]){".git", ".faultline", "node_modules", NULL}, name);
        if (!is_foreign && !list_files(files, child, false, error)) {
            return false;
        }
    }
    return true;
}

static void refuse(InputFile *file) {
    g_autofree char *known = kinds_list();
    if (file->kind) {
        fail_at(&file->error, file->path, 0, "this is %s; %s", file->kind->name, file->kind->remedy);
    } else {
        fail_at(&file->error, file->path, 1,
                "the file is empty, truncated or of an unknown format; import reads these, as UTF-8: %s",
                known);
    }
}

/* Reads a file of coverage, and only notes the kind of any other. */
static void read_file(InputFile *file, const Kinds *kinds, Coverage *coverage) {
    if (!kinds_detect(kinds, file->path, &file->kind, &file->error)) {
        return;
    }
    if (file->kind && file->kind->read_coverage) {
        coverage_read(coverage, file->kind->read_coverage, file->path, &file->error);
    } else if (file->is_named && (!file->kind || file->kind->remedy)) {
        refuse(file);
    }
}

static void read_coverage(Inputs *self, const char *root, const ImportOptions *options) {
    g_autoptr(Kinds) kinds = kinds_new();
    int threads = (int)CLAMP(self->files->len, 1, (guint)omp_get_max_threads());
    for (int i = 0; i < threads; i++) {
        Coverage *coverage = coverage_new(root);
        coverage->trusts_contexts = options->trusts_contexts;
        g_ptr_array_add(self->coverages, coverage);
    }
    int done = 0;
#pragma omp parallel for schedule(dynamic) num_threads(threads)
    for (guint i = 0; i < self->files->len; i++) {
        read_file(&g_array_index(self->files, InputFile, i), kinds,
                  self->coverages->pdata[omp_get_thread_num()]);
        feedback_progress(options->feedback, "Reading", (size_t)g_atomic_int_add(&done, 1) + 1,
                          self->files->len);
    }
}

bool inputs_read(Inputs *self, const char *const *paths, const char *root, const ImportOptions *options,
                 GError **error) {
    *self = (Inputs){results_new(options->feedback),
                     g_ptr_array_new_with_free_func((GDestroyNotify)coverage_free),
                     g_array_new(false, false, sizeof(InputFile))};
    g_array_set_clear_func(self->files, input_file_clear);
    for (; *paths; paths++) {
        if (!list_files(self->files, *paths, true, error)) {
            return false;
        }
    }
    g_array_sort(self->files, compare_files);
    read_coverage(self, root, options);
    bool has_coverage = false;
    InputFile *unread = NULL;
    for (guint i = 0; i < self->files->len; i++) {
        InputFile *file = &g_array_index(self->files, InputFile, i);
        if (!file->error && file->kind && file->kind->read_results) {
            file->kind->read_results(self->results, file->path, &file->error);
        }
        if (file->error) {
            g_propagate_error(error, g_steal_pointer(&file->error));
            return false;
        }
        has_coverage |= file->kind && file->kind->read_coverage;
        unread = !unread && file->kind && file->kind->remedy ? file : unread;
    }
    if (!has_coverage && unread) {
        refuse(unread);
        g_propagate_error(error, g_steal_pointer(&unread->error));
        return false;
    }
    return has_coverage || fail(error, "none of the files holds coverage; see 'faultline import --help'");
}

void inputs_clear(Inputs *self) {
    g_clear_pointer(&self->results, results_free);
    g_clear_pointer(&self->coverages, g_ptr_array_unref);
    g_clear_pointer(&self->files, g_array_unref);
}
