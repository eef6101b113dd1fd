/* Both kinds of input first give every column; the trivial classes are marked from those, and then the chosen
 * features are kept. */
#include "testability/samples.h"

#include <math.h>

#include "base/words.h"
#include "table/csv.h"
#include "testability/feature_matrix.h"
#include "testability/label_files.h"

enum { MIN_SAMPLES = 10, MAX_FEATURES = 10000 };

static Samples *samples_new(void) {
    Samples *self = g_new(Samples, 1);
    *self = (Samples){NULL, g_ptr_array_new_with_free_func(g_free), g_ptr_array_new_with_free_func(g_free)};
    return self;
}

void samples_free(Samples *self) {
    if (!self) {
        return;
    }
    dataset_free(self->data);
    g_ptr_array_unref(self->projects);
    g_ptr_array_unref(self->classes);
    g_free(self);
}

/* Returns the new row's features, for the caller to fill. The data set was made with room for it. */
static float *add_sample(Samples *self, const char *project, const char *class, double coverage) {
    size_t row = self->classes->len;
    g_ptr_array_add(self->projects, g_strdup(project));
    g_ptr_array_add(self->classes, g_strdup(class));
    self->data->examples[row].target = (float)coverage;
    self->data->rows->rows = row + 1;
    return matrix_row(self->data->rows, row);
}

static bool matches(const char *name, const char *const *patterns) {
    g_autofree char *lower = g_ascii_strdown(name, -1);
    for (; patterns && *patterns; patterns++) {
        g_autofree char *pattern = g_ascii_strdown(*patterns, -1);
        if (g_pattern_match_simple(pattern, lower)) {
            return true;
        }
    }
    return false;
}

/* Returns the first column that has one of the names, or a column of NaN. */
static Matrix *column_named(const Dataset *data, const char *const *names) {
    for (uint32_t i = 0; data->features[i]; i++) {
        if (matches(data->features[i], names)) {
            return matrix_take_columns(data->rows, &i, 1);
        }
    }
    Matrix *unknown = matrix_new(dataset_size(data), 1);
    for (size_t row = 0; row < unknown->rows; row++) {
        unknown->values[row] = NAN;
    }
    return unknown;
}

/* A data class has only accessors and constructors; the other trivial kind is fully covered and has at most
 * one decision. The second name of each metric is the one in the tables of the paper's authors. */
static void mark_trivial(Dataset *data) {
    g_autoptr(Matrix) methods = column_named(data, (const char *[]){"CSNOM", "CSORD_NumberOfMethods", NULL});
    g_autoptr(Matrix) accessors = column_named(data, (const char *[]){"CSNOAMM", "CSORD_CSNOAMM", NULL});
    g_autoptr(Matrix) constructors =
        column_named(data, (const char *[]){"CSNOCON", "CSORD_NumberOfClassConstructors", NULL});
    g_autoptr(Matrix) complexity = column_named(data, (const char *[]){"CSCC", "CSORD_SumCyclomatic", NULL});
    for (size_t row = 0; row < dataset_size(data); row++) {
        bool holds_data = accessors->values[row] > 0 &&
                          methods->values[row] <= accessors->values[row] + constructors->values[row];
        bool is_simple =
            data->examples[row].target == 1 && complexity->values[row] - methods->values[row] <= 1;
        data->examples[row].trivial = holds_data || is_simple;
    }
}

/* `usual` marks the features to take if `only` names none; NULL is all. */
static bool finish(Samples *self, FeatureChoice choice, const bool *usual, GError **error) {
    if (self->classes->len < MIN_SAMPLES) {
        return fail(error,
                    "%u labelled class%s too few to learn from; at least %d are needed, under the same "
                    "qualified names as in the labels",
                    self->classes->len, self->classes->len == 1 ? " is" : "es are", MIN_SAMPLES);
    }
    g_autoptr(Dataset) all = g_steal_pointer(&self->data);
    mark_trivial(all);
    g_autofree uint32_t *kept = g_new(uint32_t, all->rows->columns + 1);
    size_t count = 0;
    for (uint32_t i = 0; all->features[i]; i++) {
        kept[count] = i;
        count += (choice.only ? matches(all->features[i], choice.only) : !usual || usual[i]) &&
                 !matches(all->features[i], choice.ignore);
    }
    self->data = dataset_take_features(all, kept, count);
    if (count > MAX_FEATURES) {
        return fail(error, "%zu features are more than the limit of %d; choose some with --only", count,
                    MAX_FEATURES);
    }
    return count > 0 ||
           fail(error, "no numeric feature is left to learn from; check the table, --only and --ignore");
}

/* The source metrics add only noise to the features of reachability, and those of the package and project
 * mostly tell which project a class is in. */
static bool *usual_features(const Features *features, bool paper) {
    bool *usual = g_new(bool, features->columns->len);
    for (size_t i = 0; i < features->columns->len; i++) {
        usual[i] = (i < features->n_metrics) == paper;
    }
    return usual;
}

/* Returns how many of the project's classes have a label that no class had before. */
static size_t add_project(Samples *self, const char *path, const Features *features, const Labels *labels,
                          GHashTable *used) {
    g_autofree char *absolute = g_canonicalize_filename(path, NULL);
    g_autofree char *project = g_path_get_basename(absolute);
    g_autoptr(Matrix) rows = feature_matrix(features, NULL, features->columns->len);
    size_t before = self->classes->len;
    for (size_t row = 0; row < rows->rows; row++) {
        const SourceClass *class = features->classes->pdata[row];
        const Label *label = labels_find(labels, project, class->qualified);
        if (label && g_hash_table_add(used, (Label *)label)) {
            memcpy(
                add_sample(self, *label->project ? label->project : project, label->class, label->coverage),
                matrix_row(rows, row), rows->columns * sizeof(float));
        }
    }
    return self->classes->len - before;
}

Samples *samples_from_sources(const char *const *paths, const Labels *labels, FeatureChoice choice,
                              Feedback *feedback, GError **error) {
    g_autoptr(Samples) self = samples_new();
    g_autoptr(GHashTable) used = g_hash_table_new(NULL, NULL);
    g_autofree bool *usual = NULL;
    size_t count = g_strv_length((GStrv)paths);
    for (size_t i = 0; i < count; i++) {
        /* A label says that a class is wanted, whatever it looks like. */
        SourceOptions everything = {.include_tests = true, .include_generated = true};
        g_autoptr(Features) features = features_read((const char *[]){paths[i], NULL}, everything, error);
        if (!features) {
            return NULL;
        }
        if (!self->data) {
            g_autofree const char **names = feature_names(features);
            self->data = dataset_new(names, labels->list->len);
            usual = usual_features(features, choice.paper);
        }
        if (add_project(self, paths[i], features, labels, used) == 0) {
            feedback_warn(feedback, "%s: none of its classes has a label", paths[i]);
        }
        feedback_progress(feedback, "Measuring projects", i + 1, count);
    }
    return finish(self, choice, usual, error) ? g_steal_pointer(&self) : NULL;
}

/* What else test generation produced would give the label away. */
static bool is_outcome(const char *name) {
    return matches(name, (const char *[]){"*coverage*", "label*", "level", "tests", "runs", "*_goals", NULL});
}

static bool is_identifier(const char *name) {
    return matches(name, (const char *[]){"project", "class", "target_class", "kind", "file", "line",
                                          "problem", "fold", "id", NULL});
}

/* Returns the numeric columns of the given rows. */
static Table *feature_columns(const Sheet *sheet, const GArray *rows, Feedback *feedback, GError **error) {
    g_autoptr(Table) table = table_new(rows->len);
    g_autoptr(GString) skipped = g_string_new(NULL);
    int label_column = label_columns_find(sheet).coverage;
    for (size_t i = 0; i < sheet_columns(sheet); i++) {
        const char *name = sheet_name(sheet, i);
        if (is_identifier(name) || (int)i == label_column) {
            continue;
        }
        g_autoptr(Column) column = NULL;
        if (!is_outcome(name) &&
            !(column = sheet_to_column(sheet, i, (const size_t *)rows->data, rows->len, error))) {
            return NULL;
        }
        if (column && column->kind == COLUMN_NUMERIC) {
            table_add(table, g_steal_pointer(&column));
        } else {
            g_string_append_printf(skipped, "%s%s", skipped->len ? ", " : "", name);
        }
    }
    if (skipped->len) {
        feedback_remark(feedback, "left out as text or as outcomes of testing: %s", skipped->str);
    }
    return g_steal_pointer(&table);
}

static const char *cell_or_empty(const Sheet *sheet, size_t row, int column) {
    return column < 0 ? "" : sheet_cell(sheet, row, column);
}

/* Appends the number of each labelled row to `rows`, and its label to `found`. */
static bool find_labelled(const Sheet *sheet, const Labels *labels, GArray *rows, GArray *found,
                          GError **error) {
    LabelColumns columns = label_columns_find(sheet);
    if ((labels ? columns.class : columns.coverage) < 0) {
        return fail_at(error, sheet_path(sheet), 0, "%s",
                       labels ? "has no column 'class' by which to find the labels"
                              : "has no column 'branch_coverage'; add one, or give --labels FILE");
    }
    for (size_t row = 0; row < sheet_rows(sheet); row++) {
        Label own = {(char *)cell_or_empty(sheet, row, columns.project),
                     (char *)cell_or_empty(sheet, row, columns.class)};
        const Label *label = labels ? labels_find(labels, own.project, own.class) : &own;
        if (!labels && !label_cell_coverage(sheet, row, columns.coverage, &own.coverage, error)) {
            return false;
        }
        if (label && !isnan(label->coverage)) {
            own.coverage = label->coverage;
            own.project = *own.project ? own.project : label->project;
            g_array_append_val(rows, row);
            g_array_append_val(found, own);
        }
    }
    return true;
}

Samples *samples_from_table(const char *path, const Labels *labels, FeatureChoice choice, Feedback *feedback,
                            GError **error) {
    g_autoptr(Sheet) sheet = csv_read(path, "class", error);
    g_autoptr(GArray) rows = g_array_new(false, false, sizeof(size_t));
    g_autoptr(GArray) found = g_array_new(false, false, sizeof(Label));
    g_autoptr(Table) table = sheet && find_labelled(sheet, labels, rows, found, error)
                                 ? feature_columns(sheet, rows, feedback, error)
                                 : NULL;
    if (!table) {
        return NULL;
    }
    if (rows->len < sheet_rows(sheet)) {
        feedback_remark(feedback, "%zu row%s without a label left out", sheet_rows(sheet) - rows->len,
                        plural(sheet_rows(sheet) - rows->len));
    }
    g_autofree const char **names = g_new0(const char *, table_width(table) + 1);
    for (size_t i = 0; i < table_width(table); i++) {
        names[i] = table_column(table, i)->name;
    }
    g_autoptr(Samples) self = samples_new();
    self->data = dataset_new(names, rows->len);
    for (size_t row = 0; row < rows->len; row++) {
        const Label *label = &g_array_index(found, Label, row);
        float *values = add_sample(self, label->project, label->class, label->coverage);
        for (size_t i = 0; i < table_width(table); i++) {
            values[i] = feature_value(table_column(table, i)->numbers[row]);
        }
    }
    return finish(self, choice, NULL, error) ? g_steal_pointer(&self) : NULL;
}
