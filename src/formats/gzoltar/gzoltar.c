/* Finds GZoltar's three files in or below a folder, and joins them into a spectrum. */
#include "formats/gzoltar/gzoltar.h"

#include <string.h>

#include "base/bits.h"
#include "base/input.h"
#include "formats/gzoltar/lists.h"
#include "formats/gzoltar/row.h"

/* Maven's plug-in writes to target/site/gzoltar/sfl/txt. */
enum { MAX_DEPTH = 5, MAX_FOLDERS_SEARCHED = 2000 };

static char *find_either(const char *folder, const char *name, const char *old_name) {
    char *path = input_find(folder, name);
    return path ? path : input_find(folder, old_name);
}

static char *find_matrix(const char *folder) {
    return find_either(folder, "matrix.txt", "matrix");
}

static GPtrArray *subfolders(const GPtrArray *folders) {
    GPtrArray *below = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < folders->len && below->len < MAX_FOLDERS_SEARCHED; i++) {
        g_autoptr(GDir) folder = g_dir_open(folders->pdata[i], 0, NULL);
        for (const char *name; folder && (name = g_dir_read_name(folder));) {
            g_autofree char *path = g_build_filename(folders->pdata[i], name, NULL);
            if (name[0] != '.' && g_file_test(path, G_FILE_TEST_IS_DIR)) {
                g_ptr_array_add(below, g_steal_pointer(&path));
            }
        }
    }
    return below;
}

char *gzoltar_find(const char *path) {
    if (!g_file_test(path, G_FILE_TEST_IS_DIR)) {
        bool is_part = g_regex_match_simple("(^|/)(matrix|spectra|tests)(\\.txt|\\.csv)?(\\.gz|\\.zst)?$",
                                            path, G_REGEX_RAW, 0);
        return is_part ? g_path_get_dirname(path) : NULL;
    }
    g_autoptr(GPtrArray) level = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_add(level, g_strdup(path));
    for (int depth = 0; depth <= MAX_DEPTH; depth++) {
        const char *found = NULL;
        for (guint i = 0; i < level->len; i++) {
            g_autofree char *matrix = find_matrix(level->pdata[i]);
            if (matrix && found) {
                return NULL;
            }
            found = matrix ? level->pdata[i] : found;
        }
        if (found) {
            return g_strdup(found);
        }
        g_autoptr(GPtrArray) above = level;
        level = subfolders(above);
    }
    return NULL;
}

/* Columns that share a name are one element. */
static IndexSet *elements_of_row(const Spectrum *spectrum, const GArray *columns, const uint64_t *row,
                                 uint32_t *scratch) {
    if (spectrum->element_count == columns->len) {
        return index_set_from_bits(row, bits_words(columns->len));
    }
    size_t count = bits_list(row, bits_words(columns->len), scratch);
    for (size_t i = 0; i < count; i++) {
        scratch[i] = g_array_index(columns, uint32_t, scratch[i]);
    }
    return index_set_from_list(scratch, count);
}

static bool read_matrix(Spectrum *spectrum, const char *path, const char *elements_path,
                        const GArray *columns, const GzoltarTests *listed, GError **error) {
    g_autoptr(Input) input = input_open(path, error);
    if (!input) {
        return false;
    }
    g_autofree uint64_t *row = g_new(uint64_t, bits_words(columns->len) + 1);
    g_autofree uint32_t *scratch = g_new(uint32_t, columns->len);
    GError *problem = NULL;
    for (Line line; input_next_line(input, &line, &problem);) {
        if (line.text[strspn(line.text, " \t")] == '\0') {
            continue;
        }
        Outcome outcome = OUTCOME_PASS;
        g_autofree char *fault = gzoltar_row_parse(&line, columns->len, elements_path, row, &outcome);
        if (fault) {
            return fail_at(error, path, line.number, "%s", fault);
        }
        if (listed && spectrum->test_count == listed->tests->len) {
            return fail_at(error, path, line.number,
                           "there are more rows than the %u tests of %s; take both files from one run",
                           listed->tests->len, listed->path);
        }
        g_autofree char *name = listed ? NULL : g_strdup_printf("test %u", spectrum->test_count + 1);
        Test test = listed ? g_array_index(listed->tests, Test, spectrum->test_count) : (Test){name, outcome};
        if (test.outcome != outcome) {
            return fail_at(error, path, line.number,
                           "the row and %s disagree on whether %s failed; take both files from one run",
                           listed ? listed->path : "", test.name);
        }
        test.elements = elements_of_row(spectrum, columns, row, scratch);
        spectrum_add_test(spectrum, &test);
    }
    if (problem) {
        g_propagate_error(error, problem);
        return false;
    }
    if (listed && spectrum->test_count < listed->tests->len) {
        return fail_at(
            error, path, spectrum->test_count + 1,
            "the matrix ends after %u rows, but %s lists %u tests; it is truncated or of another run",
            spectrum->test_count, listed->path, listed->tests->len);
    }
    return spectrum->test_count > 0 || fail_at(error, path, 1, "the matrix is empty; run the tests again");
}

Spectrum *gzoltar_read(const char *folder, GError **error) {
    g_autofree char *matrix_path = find_matrix(folder);
    g_autofree char *elements_path = input_find(folder, "spectra.csv");
    elements_path = elements_path ? elements_path : find_either(folder, "spectra.txt", "spectra");
    /* The "tests" of older versions lists classes, not rows. */
    g_autofree char *tests_path = input_find(folder, "tests.csv");
    if (!matrix_path || !elements_path) {
        fail_at(error, folder, 0, "there is no %s; GZoltar writes it beside the %s",
                matrix_path ? "spectra.csv" : "matrix.txt", matrix_path ? "matrix" : "list of elements");
        return NULL;
    }
    g_autoptr(Spectrum) spectrum = spectrum_new(matrix_path);
    spectrum->folder = spectrum_keep(spectrum, folder);
    g_autoptr(GArray) columns = gzoltar_read_elements(spectrum, elements_path, error);
    g_autoptr(GzoltarTests) listed =
        columns && tests_path ? gzoltar_read_tests(spectrum, tests_path, error) : NULL;
    if (!columns || (tests_path && !listed) ||
        !read_matrix(spectrum, matrix_path, elements_path, columns, listed, error)) {
        return NULL;
    }
    return g_steal_pointer(&spectrum);
}
