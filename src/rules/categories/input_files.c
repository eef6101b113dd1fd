/* Finds the input file of each test and adds its text to the raw values. */
#include "base/files.h"
#include "base/strings.h"
#include "base/walk.h"
#include "rules/categories/raw_values.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "base/words.h"

enum { MAX_INPUT_BYTES = 16 << 20, MAX_TOTAL_BYTES = 1 << 30 };

/* `paths` has an entry per test, NULL where it has no file. Returns how many tests got a text. */
static size_t add_files(RawValues *self, const GPtrArray *paths, Feedback *feedback) {
    size_t added = 0, total = 0, skipped = 0;
    const char *first_skipped = NULL;
    for (size_t test = 0; test < self->tests; test++) {
        const char *path = paths->pdata[test];
        struct stat status;
        if (!path || stat(path, &status) != 0 || !S_ISREG(status.st_mode)) {
            continue;
        }
        g_autofree char *bytes = NULL;
        size_t length = 0;
        if (status.st_size > MAX_INPUT_BYTES || total > MAX_TOTAL_BYTES ||
            !g_file_get_contents(path, &bytes, &length, NULL)) {
            first_skipped = skipped++ ? first_skipped : path;
            continue;
        }
        g_autofree char *text = g_utf8_make_valid(bytes, (gssize)length);
        raw_values_set(self, RAW_INPUT, test, (Value){VALUE_TEXT, .text = text});
        total += length;
        added++;
    }
    if (skipped > 0) {
        feedback_warn(feedback,
                      "left out %zu input file%s, such as %s: unreadable, or past the limit of 16 MB each "
                      "and 1 GB in all",
                      skipped, plural(skipped), first_skipped);
    }
    return added;
}

static GPtrArray *no_paths(size_t tests) {
    GPtrArray *paths = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_set_size(paths, (gint)tests);
    return paths;
}

void raw_values_add_recorded_inputs(RawValues *self, const Spectrum *spectrum, Feedback *feedback) {
    g_autoptr(GPtrArray) paths = no_paths(self->tests);
    g_autofree char *root = realpath(spectrum->root ? spectrum->root : ".", NULL);
    for (size_t test = 0; root && test < self->tests; test++) {
        if (!spectrum->tests[test].input) {
            continue;
        }
        g_autofree char *path = g_canonicalize_filename(spectrum->tests[test].input, root);
        g_autofree char *real = realpath(path, NULL);
        /* A run from elsewhere must not pull the words of other files into a report. */
        if (real && path_below(real, root)) {
            paths->pdata[test] = g_steal_pointer(&real);
        }
    }
    add_files(self, paths, feedback);
}

/* The names under which a file may belong to a test, the most exact first. */
typedef enum { BY_PATH, BY_PATH_STEM, BY_NAME, BY_NAME_STEM, MATCH_KINDS } MatchKind;

static char *key_of(const char *relative, MatchKind kind) {
    const char *slash = strrchr(relative, '/'), *name = slash ? slash + 1 : relative;
    const char *start = kind >= BY_NAME ? name : relative, *dot = strrchr(name, '.');
    bool stem = dot && (kind == BY_PATH_STEM || kind == BY_NAME_STEM);
    return stem ? g_strndup(start, (size_t)(dot - start)) : g_strdup(start);
}

/* What a test printed, or should print, often lies beside its input. */
static bool is_output(const char *path) {
    static const char *const extensions[] = {".out",    ".output", ".expected", ".exp",    ".ans",
                                             ".actual", ".err",    ".stdout",   ".stderr", ".log",
                                             ".diff",   ".golden", NULL};
    const char *dot = strrchr(path, '.');
    return dot && g_strv_contains(extensions, dot);
}

/* Gives each test that has no path yet the file that matches it in this way. */
static bool match_files(const Spectrum *spectrum, const char *folder, const GPtrArray *files, MatchKind kind,
                        GPtrArray *paths, GError **error) {
    g_autoptr(GHashTable) waiting = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint test = 0; test < paths->len; test++) {
        if (!paths->pdata[test]) {
            g_hash_table_insert(waiting, (void *)spectrum->tests[test].name, &paths->pdata[test]);
        }
    }
    for (guint i = 0; i < files->len && g_hash_table_size(waiting) > 0; i++) {
        const char *file = files->pdata[i];
        g_autofree char *key = key_of(file + strlen(folder), kind);
        char **path = g_hash_table_lookup(waiting, key);
        if (!path || (kind != BY_PATH && is_output(file))) {
            continue;
        }
        if (*path) {
            return fail_at(
                error, *path, 0,
                "both this file and %s match the test \"%s\"; give --inputs a folder with one file per test",
                file, key);
        }
        *path = g_strdup(file);
    }
    return true;
}

bool raw_values_add_input_folder(RawValues *self, const Spectrum *spectrum, const char *folder,
                                 Feedback *feedback, GError **error) {
    g_autoptr(GPtrArray) files = g_ptr_array_new_with_free_func(g_free);
    if (!g_file_test(folder, G_FILE_TEST_IS_DIR)) {
        return fail_at(error, folder, 0, "there is no such folder; --inputs takes one with a file per test");
    }
    g_autofree char *top =
        g_build_filename(folder, "/", NULL); /* with one last slash, as the paths below it begin */
    list_visible_files(top, files);
    sort_strings(files);
    g_autoptr(GPtrArray) paths = no_paths(self->tests);
    for (MatchKind kind = BY_PATH; kind < MATCH_KINDS; kind++) {
        if (!match_files(spectrum, top, files, kind, paths, error)) {
            return false;
        }
    }
    size_t added = add_files(self, paths, feedback);
    if (added == 0) {
        return fail_at(
            error, folder, 0,
            "no file is named after a test; the input of \"%s\" should be called that, with any extension",
            self->tests ? spectrum->tests[0].name : "NAME");
    }
    if (added < self->tests) {
        feedback_warn(feedback, "%s: no input file for %zu of %zu tests", folder, self->tests - added,
                      self->tests);
    }
    return true;
}
