/* Fills the templates of the command line with each file or row. */
#include "runners/native/inputs/inputs.h"

#include "base/files.h"
#include "base/strings.h"
#include "base/walk.h"
#include "runners/native/cases/case.h"
#include "runners/native/cases/parameters.h"
#include "runners/native/cases/pattern.h"
#include "runners/native/inputs/programs.h"
#include "runners/native/inputs/template.h"
#include "runners/native/inputs/test_case.h"
#include "table/csv.h"

#include <math.h>
#include <string.h>
#include <unistd.h>

typedef struct {
    const Build *build;
    const RunOptions *options;
    char **command, **reference; /* templates */
    GPtrArray *tests;
} Lister;

/* The values of the placeholders for one test. */
typedef struct {
    const char *path, *base, *stem, *name; /* of a file */
    const Sheet *sheet;
    size_t row;
    bool used;
} Values;

static const char *look_up(const char *name, void *data) {
    Values *self = data;
    int column = self->sheet ? sheet_find(self->sheet, name) : -1;
    const char *value = column >= 0                 ? sheet_cell(self->sheet, self->row, (size_t)column)
                        : g_str_equal(name, "")     ? self->path
                        : g_str_equal(name, "base") ? self->base
                        : g_str_equal(name, "stem") ? self->stem
                        : g_str_equal(name, "name") ? self->name
                                                    : NULL;
    self->used |= value != NULL;
    return value;
}

static char *fill_path(const char *text, const char *folder, Values *values) {
    g_autofree char *filled = text ? template_fill(text, look_up, values) : NULL;
    return filled ? g_canonicalize_filename(filled, folder) : NULL;
}

/* Sets `values->used` if the command or --stdin takes anything from the values. */
static TestCase *add_test(Lister *self, const char *name, Values *values, GError **error) {
    const RunOptions *options = self->options;
    char **argv = template_fill_command(self->command, look_up, values, error);
    if (!argv) {
        return NULL;
    }
    TestCase *test = test_case_new(name, argv, self->build->folder);
    g_ptr_array_add(self->tests, test);
    test->is_program = g_str_equal(self->command[0], "{}") && !options->expect && !options->reference;
    test->standard_input = fill_path(options->standard_input, self->build->folder, values);
    Values others = *values;
    test->expected_file = fill_path(options->expect, options->root, &others);
    if (test->expected_file) {
        test->status = ANY_STATUS;
        if (access(test->expected_file, R_OK) != 0) {
            fail_errno(error, build_short_path(self->build, test->expected_file), "read the expected output");
            return NULL;
        }
        catalog_depend_on(self->build->job->catalog, test->expected_file);
    }
    if (self->reference &&
        !(test->reference = template_fill_command(self->reference, look_up, &others, error))) {
        return NULL;
    }
    return test;
}

static bool add_file(Lister *self, const char *path, GError **error) {
    const char *spelt = build_short_path(self->build, path), *name = strrchr(path, '/') + 1;
    g_autofree char *copy = g_canonicalize_filename(spelt, self->build->folder);
    const char *given = access(copy, F_OK) == 0 ? spelt : path; /* a build folder is not copied */
    size_t extension = strrchr(name, '.') > name ? strlen(strrchr(name, '.')) : 0;
    /* A path with a slash cannot be taken for an option, nor for a program on PATH. */
    g_autofree char *argument = g_strconcat(given[0] == '-' || !strchr(given, '/') ? "./" : "", given, NULL);
    g_autofree char *base = g_strndup(argument, strlen(argument) - extension);
    g_autofree char *stem = g_strndup(name, strlen(name) - extension);
    Values values = {argument, base, stem, name};
    TestCase *test = add_test(self, spelt, &values, error);
    if (test) {
        test->input = g_strdup(path);
        if (!values.used && !test->standard_input) {
            test->standard_input = g_canonicalize_filename(given, self->build->folder);
        }
    }
    return test != NULL;
}

/* Where the command is the file itself, the files are test programs, and are sought among what was built. */
static bool add_files(Lister *self, const char *pattern, GError **error) {
    bool are_programs = g_str_equal(self->command[0], "{}");
    g_autoptr(GPtrArray) matches =
        files_matching(are_programs ? self->build->folder : self->options->root, pattern);
    g_autoptr(GPtrArray) paths = g_ptr_array_new_with_free_func(g_free);
    for (unsigned i = 0; i < matches->len; i++) {
        if (g_file_test(matches->pdata[i], G_FILE_TEST_IS_DIR)) {
            list_visible_files(matches->pdata[i], paths);
        } else {
            g_ptr_array_add(paths, g_strdup(matches->pdata[i]));
        }
    }
    sort_strings(paths);
    unsigned before = self->tests->len;
    for (unsigned i = 0; i < paths->len; i++) {
        g_autofree char *path = build_original_path(self->build, paths->pdata[i]);
        if ((!are_programs || access(paths->pdata[i], X_OK) == 0) && !add_file(self, path, error)) {
            return false;
        }
    }
    return self->tests->len > before ||
           fail(error, "--each '%s' matches no file; patterns start from the project's root", pattern);
}

static const char *cell(const Values *values, const char *column) {
    int index = sheet_find(values->sheet, column);
    return index < 0 ? NULL : sheet_cell(values->sheet, values->row, (size_t)index);
}

static bool is_parameter(const char *column) {
    return g_ascii_strcasecmp(column, "test") != 0 && g_ascii_strcasecmp(column, "expected") != 0 &&
           g_ascii_strcasecmp(column, "status") != 0;
}

static bool read_expectations(TestCase *test, const Values *values, GError **error) {
    const char *status = cell(values, "status"), *expected = cell(values, "expected");
    if (expected) {
        test->expected_text = g_strdup(expected);
        test->status = ANY_STATUS;
    }
    gint64 number = test->status;
    if (status && *status && !g_ascii_string_to_signed(status, 10, 0, 255, &number, NULL)) {
        return fail(error, "the status '%s' is not a number from 0 to 255", status);
    }
    test->status = (int)number;
    return true;
}

static bool add_row(Lister *self, const Sheet *sheet, size_t row, GError **error) {
    Values values = {.sheet = sheet, .row = row};
    TestCase *test = add_test(self, "", &values, error);
    if (!test || !read_expectations(test, &values, error)) {
        return false;
    }
    if (!values.used) {
        return fail(error, "the command uses no column; write one as {%s}", sheet_name(sheet, 0));
    }
    GString *name = g_string_new(cell(&values, "test"));
    bool is_named = name->len > 0;
    for (size_t column = 0; column < sheet_columns(sheet); column++) {
        const char *heading = sheet_name(sheet, column), *value = sheet_cell(sheet, row, column);
        if (is_parameter(heading)) {
            g_ptr_array_add(test->parameters, g_strdup(heading));
            g_ptr_array_add(test->parameters, g_strdup(value));
            if (!is_named) {
                g_string_append_printf(name, "%s%s=%s", name->len ? " " : "", heading, value);
            }
        }
    }
    g_free(test->name);
    test->name = g_string_free(name, FALSE);
    test->input = test->standard_input ? g_strdup(test->standard_input)
                                       : first_file_argument(test->argv + 1, test->folder);
    return true;
}

/* A spreadsheet's last row may sum up the others. */
static bool is_total(const Sheet *sheet, size_t row) {
    if (row == 0 || row + 1 != sheet_rows(sheet) ||
        !pattern_matches("(?i)^\\s*((grand |sub)?totals?|sum)\\s*:?\\s*$", sheet_cell(sheet, row, 0))) {
        return false;
    }
    /* Elsewhere in the column it is a value, such as the name of a command. */
    bool is_only = true;
    for (size_t other = 0; other < row; other++) {
        is_only &= !g_str_equal(sheet_cell(sheet, other, 0), sheet_cell(sheet, row, 0));
    }
    for (size_t column = 1; is_only && column < sheet_columns(sheet); column++) {
        double sum = 0, given = g_ascii_strtod(sheet_cell(sheet, row, column), NULL);
        for (size_t other = 0; other < row; other++) {
            sum += g_ascii_strtod(sheet_cell(sheet, other, column), NULL);
        }
        if (given != 0 && fabs(sum - given) < 1e-6 * fabs(given)) {
            return true;
        }
    }
    return false;
}

static bool add_table(Lister *self, const char *path, GError **error) {
    g_autoptr(Sheet) sheet = csv_read(path, "expected", error);
    for (size_t row = 0; sheet && row < sheet_rows(sheet); row++) {
        if (is_total(sheet, row)) {
            feedback_warn(self->build->job->feedback,
                          "%s:%zu: the row '%s' is taken for a total, and is not run", path,
                          sheet_line(sheet, row), sheet_cell(sheet, row, 0));
        } else if (!add_row(self, sheet, row, error)) {
            g_prefix_error(error, "%s:%zu: ", path, sheet_line(sheet, row));
            return false;
        }
    }
    catalog_depend_on(self->build->job->catalog, path);
    return sheet && (sheet_rows(sheet) > 0 || fail_at(error, path, 0, "there is no row below the header"));
}

/* The reference is the user's own program. Given alone, it takes the command's arguments. */
static char **locate_reference(const RunOptions *options, GError **error) {
    g_auto(GStrv) words = NULL;
    if (!g_shell_parse_argv(options->reference, NULL, &words, error)) {
        g_prefix_error(error, "--reference: ");
        return NULL;
    }
    g_autofree char *program = g_find_program_in_path(words[0]);
    if (!program) {
        fail(error, "--reference: there is no program '%s'", words[0]);
        return NULL;
    }
    g_autoptr(GStrvBuilder) reference = g_strv_builder_new();
    g_strv_builder_add(reference, program);
    g_strv_builder_addv(reference, (const char **)(words[1] ? words + 1 : options->command + 1));
    return g_strv_builder_end(reference);
}

static bool add_tests(Lister *self, GError **error) {
    const RunOptions *options = self->options;
    for (char **pattern = options->inputs; pattern && *pattern; pattern++) {
        if (!add_files(self, *pattern, error)) {
            return false;
        }
    }
    if (options->table) {
        return add_table(self, options->table, error);
    }
    g_autofree char *name = g_strjoinv(" ", options->command);
    return options->inputs || add_test(self, name, &(Values){0}, error);
}

GPtrArray *inputs_list_tests(const Build *build, GError **error) {
    const RunOptions *options = build->job->options;
    g_auto(GStrv) command = inputs_locate_command(build, error);
    g_auto(GStrv) reference = command && options->reference ? locate_reference(options, error) : NULL;
    if (!command || (options->reference && !reference)) {
        return NULL;
    }
    g_autoptr(GPtrArray) tests = test_cases_new();
    Lister lister = {build, options, command, reference, tests};
    if (!add_tests(&lister, error)) {
        return NULL;
    }
    g_autoptr(GHashTable) uses = g_hash_table_new(g_str_hash, g_str_equal);
    for (unsigned i = 0; i < tests->len; i++) {
        name_make_unique(uses, &((TestCase *)tests->pdata[i])->name);
    }
    return g_steal_pointer(&tests);
}

bool inputs_are_given(const RunOptions *options) {
    return options->inputs || options->table || options->expect || options->reference ||
           options->standard_input;
}

bool inputs_check_options(const RunOptions *options, GError **error) {
    if (inputs_are_given(options) && !options->command) {
        return fail(error,
                    "give the command to test after '--', as in: --each 'tests/*.txt' -- ./program {}");
    }
    if (options->inputs && options->table) {
        return fail(error, "give --each or --table, not both; a table's column can name the files");
    }
    if (options->expect && options->reference) {
        return fail(error, "give --expect or --reference, not both");
    }
    if (options->split && !g_str_equal(options->split, "none") && !g_str_equal(options->split, "cases")) {
        return fail(error, "--split takes 'cases' or 'none', not '%s'", options->split);
    }
    return true;
}
