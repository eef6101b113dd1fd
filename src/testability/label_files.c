/* The readers of labels. */
#include "testability/label_files.h"

#include <math.h>
#include <string.h>

#include "base/strings.h"
#include "base/walk.h"
#include "base/xml.h"
#include "table/csv.h"
#include "table/number.h"

LabelColumns label_columns_find(const Sheet *sheet) {
    return (LabelColumns){
        sheet_find(sheet, "project"),
        sheet_find_any(sheet, (const char *[]){"class", "TARGET_CLASS", NULL}),
        sheet_find_any(sheet, (const char *[]){"branch_coverage", "branch coverage", "BranchCoverage",
                                               "coverage", NULL}),
    };
}

bool label_cell_coverage(const Sheet *sheet, size_t row, size_t column, double *coverage, GError **error) {
    const char *text = sheet_cell(sheet, row, column);
    Number number = number_read(text);
    if (g_str_has_suffix(text, "%") && number.form == NUMBER_DISPLAYED) {
        *coverage = number.value / 100;
    } else if (!sheet_number(sheet, row, column, coverage, error)) {
        return false;
    }
    return isnan(*coverage) || (*coverage >= 0 && *coverage <= 1) ||
           fail_at(error, sheet_path(sheet), sheet_line(sheet, row),
                   "the coverage '%s' is not from 0 to 1; write a share like 0.85, or 85%%", text);
}

/* EvoSuite's "Coverage" is the mean over all the criteria of the run, of which it has eight by default. */
static bool check_criterion(const Sheet *sheet, size_t row, LabelColumns columns, GError **error) {
    int criterion = sheet_find(sheet, "criterion");
    if (criterion < 0 || columns.coverage != sheet_find(sheet, "coverage") ||
        g_ascii_strcasecmp(sheet_cell(sheet, row, criterion), "BRANCH") == 0) {
        return true;
    }
    return fail_at(error, sheet_path(sheet), sheet_line(sheet, row),
                   "this coverage is of the criteria %s, not of branches alone; run EvoSuite with "
                   "-Doutput_variables=TARGET_CLASS,BranchCoverage",
                   sheet_cell(sheet, row, criterion));
}

static bool read_table(Labels *self, const char *path, const char *project, GError **error) {
    g_autoptr(Sheet) sheet = csv_read(path, "class", error);
    if (!sheet) {
        return false;
    }
    LabelColumns columns = label_columns_find(sheet);
    if (columns.class < 0 || columns.coverage < 0) {
        return fail_at(error, path, 0,
                       "holds no labels; they need the columns class and branch_coverage, or EvoSuite's "
                       "TARGET_CLASS and BranchCoverage");
    }
    int runs_column = sheet_find(sheet, "runs");
    for (size_t row = 0; row < sheet_rows(sheet); row++) {
        const char *class = sheet_cell(sheet, row, columns.class);
        if (g_str_equal(class, sheet_name(sheet, columns.class))) { /* files joined end to end */
            continue;
        }
        double coverage = NAN;
        double runs = NAN;
        if (!check_criterion(sheet, row, columns, error) ||
            !label_cell_coverage(sheet, row, columns.coverage, &coverage, error) ||
            (runs_column >= 0 && !sheet_number(sheet, row, runs_column, &runs, error))) {
            return false;
        }
        if (runs <= 0 || runs > 1e9) {
            return fail_at(error, path, sheet_line(sheet, row), "'%s' is no number of runs",
                           sheet_cell(sheet, row, runs_column));
        }
        const char *named = columns.project < 0 ? "" : sheet_cell(sheet, row, columns.project);
        if (*class && !isnan(coverage)) {
            labels_add(self, *named ? named : project, class, coverage, isnan(runs) ? 1 : runs);
        }
    }
    return true;
}

typedef struct {
    double covered;
    double total;
} Counter;

typedef struct {
    char *name;
    Counter branches;
    Counter methods;
} CountedClass;

typedef struct {
    GPtrArray *classes; /* CountedClass, top-level ones */
    GHashTable *by_name;
    CountedClass *open; /* NULL outside a class */
    bool in_method;
    bool in_report;
} JacocoReader;

static void counted_class_free(void *class) {
    g_free(((CountedClass *)class)->name);
    g_free(class);
}

static CountedClass *top_level_class(JacocoReader *reader, const char *binary_name) {
    g_autofree char *name = g_strdelimit(g_strdup(binary_name), "/", '.');
    for (char *c = name; *c; c++) {
        if (*c == '$' && c > name && c[-1] != '.' && c[-1] != '$') {
            *c = '\0';
            break;
        }
    }
    CountedClass *class = g_hash_table_lookup(reader->by_name, name);
    if (!class) {
        class = g_new0(CountedClass, 1);
        class->name = g_steal_pointer(&name);
        g_ptr_array_add(reader->classes, class);
        g_hash_table_insert(reader->by_name, class->name, class);
    }
    return class;
}

static void open_element(Xml *xml, const char *tag, void *data) {
    JacocoReader *reader = data;
    if (!reader->in_report && !g_str_equal(tag, "report")) {
        xml_fail(xml,
                 "not a JaCoCo report, which begins with <report>; give the jacoco.xml of its report goal");
        return;
    }
    reader->in_report = true;
    if (g_str_equal(tag, "class")) {
        reader->open = top_level_class(reader, xml_attribute(xml, "name", ""));
    } else if (g_str_equal(tag, "method")) {
        reader->in_method = true;
    } else if (g_str_equal(tag, "counter") && reader->open && !reader->in_method) {
        const char *type = xml_attribute(xml, "type", "");
        bool of_branches = g_str_equal(type, "BRANCH");
        if (of_branches || g_str_equal(type, "METHOD")) {
            Counter *counter = of_branches ? &reader->open->branches : &reader->open->methods;
            double covered = (double)xml_count(xml, "covered");
            counter->covered += covered;
            counter->total += covered + (double)xml_count(xml, "missed");
        }
    }
}

static void close_element(Xml *xml G_GNUC_UNUSED, const char *tag, void *data) {
    JacocoReader *reader = data;
    reader->in_method &= !g_str_equal(tag, "method");
    reader->open = g_str_equal(tag, "class") ? NULL : reader->open;
}

bool labels_read_jacoco(Labels *self, const char *path, const char *project, GError **error) {
    g_autoptr(GPtrArray) classes = g_ptr_array_new_with_free_func(counted_class_free);
    g_autoptr(GHashTable) by_name = g_hash_table_new(g_str_hash, g_str_equal);
    if (!xml_read(path, &(XmlHandlers){open_element, close_element}, &(JacocoReader){classes, by_name},
                  error)) {
        return false;
    }
    for (size_t i = 0; i < classes->len; i++) {
        const CountedClass *class = classes->pdata[i];
        Counter counter = class->branches.total > 0 ? class->branches : class->methods;
        if (counter.total > 0) {
            labels_add(self, project, class->name, counter.covered / counter.total, 1);
        }
    }
    return true;
}

static WalkStep find_label_file(const char *path, const struct stat *file G_GNUC_UNUSED, void *paths) {
    const char *name = strrchr(path, '/') + 1;
    if (g_str_equal(name, "statistics.csv") || g_pattern_match_simple("jacoco*.xml", name)) {
        g_ptr_array_add(paths, g_strdup(path));
    }
    return WALK_ON;
}

static bool is_xml(const char *path) {
    g_autofree char *lower = g_ascii_strdown(path, -1);
    return g_str_has_suffix(lower, ".xml") || g_str_has_suffix(lower, ".xml.gz") ||
           g_str_has_suffix(lower, ".xml.zst");
}

bool labels_read(Labels *self, const char *path, const char *project, GError **error) {
    if (!g_file_test(path, G_FILE_TEST_IS_DIR)) {
        return (is_xml(path) ? labels_read_jacoco : read_table)(self, path, project, error);
    }
    g_autoptr(GPtrArray) paths = g_ptr_array_new_with_free_func(g_free);
    walk_tree(path, find_label_file, paths);
    sort_strings(paths);
    size_t reports = 0;
    for (size_t i = 0; i < paths->len; i++) {
        reports += is_xml(paths->pdata[i]);
    }
    if (paths->len == 0) {
        return fail_at(error, path, 0, "holds no statistics.csv of EvoSuite and no jacoco*.xml");
    }
    if (reports > 0 && reports < paths->len) {
        return fail_at(
            error, path, 0,
            "holds reports of both EvoSuite and JaCoCo, which measure different tests; name the files");
    }
    for (size_t i = 0; i < paths->len; i++) {
        if (!labels_read(self, paths->pdata[i], project, error)) {
            return false;
        }
    }
    return true;
}
