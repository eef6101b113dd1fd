/* Decides where a run's attributes come from, and gathers them. */
#include "rules/attributes.h"

#include "base/input.h"
#include "rules/categories/derive.h"
#include "rules/categories/partition.h"
#include "store/load.h"

Attributes *attributes_new(const Spectrum *spectrum, Table *table) {
    Attributes *self = g_new(Attributes, 1);
    *self = (Attributes){.table = table, .outcomes = column_new("outcome", COLUMN_NOMINAL, table->rows)};
    column_add_label(self->outcomes, "Pass");
    column_add_label(self->outcomes, "Fail");
    for (size_t test = 0; test < table->rows; test++) {
        self->outcomes->codes[test] = (int32_t)spectrum->tests[test].outcome;
    }
    self->coded = c45_data_new(table, self->outcomes);
    return self;
}

void attributes_free(Attributes *self) {
    if (!self) {
        return;
    }
    c45_data_free(self->coded);
    table_free(self->table);
    column_free(self->outcomes);
    g_free(self->origin);
    g_free(self->derived);
    g_free(self);
}

static char *find_table(const char *folder, const AttributeSources *sources) {
    if (sources->table || !folder || (sources->inputs && !sources->categories)) {
        return g_strdup(sources->table);
    }
    char *csv = input_find(folder, "attributes.csv");
    return csv ? csv : input_find(folder, "attributes.arff");
}

/* A table with an error is read again for the message, which a pipe would not allow. */
Spectrum *attributes_load_run(const char *run, AttributeSources *sources, GError **error) {
    g_autofree char *path = find_table(run, sources);
    if (!path || !g_file_test(path, G_FILE_TEST_IS_REGULAR)) {
        return load_spectrum(run, error);
    }
    Spectrum *spectrum = NULL;
#pragma omp parallel sections
    {
#pragma omp section
        spectrum = load_spectrum(run, error);
#pragma omp section
        sources->read_ahead = attribute_file_read(path, NULL);
    }
    return spectrum;
}

static Table *read_table(const char *path, const Spectrum *spectrum, AttributeSources *sources, bool raw,
                         Feedback *feedback, GError **error) {
    g_autoptr(AttributeFile) ahead = g_steal_pointer(&sources->read_ahead);
    g_autoptr(AttributeFile) file =
        ahead && g_str_equal(ahead->path, path) ? g_steal_pointer(&ahead) : attribute_file_read(path, error);
    return file ? attribute_file_join(file, spectrum, raw, feedback, error) : NULL;
}

static RawValues *gather_raw_values(const Spectrum *spectrum, const Table *table, const char *inputs,
                                    Feedback *feedback, GError **error) {
    g_autoptr(RawValues) raw = raw_values_new(spectrum->test_count);
    if (table) {
        raw_values_add_table(raw, table);
    }
    if (!inputs) {
        raw_values_add_recorded_inputs(raw, spectrum, feedback);
    } else if (!raw_values_add_input_folder(raw, spectrum, inputs, feedback, error)) {
        return NULL;
    }
    raw_values_add_tests(raw, spectrum);
    return g_steal_pointer(&raw);
}

static Table *apply_file(const char *path, const RawValues *raw, Feedback *feedback, GError **error) {
    size_t length = 0;
    g_autofree char *text = input_read_all(path, &length, error);
    g_autoptr(GPtrArray) categories = text ? categories_parse(path, text, length, error) : NULL;
    return categories ? partition_tests(categories, path, raw, feedback, error) : NULL;
}

static Attributes *derive(const Spectrum *spectrum, const RawValues *raw, GError **error) {
    g_autofree bool *failed = g_new(bool, spectrum->test_count + 1);
    for (size_t test = 0; test < spectrum->test_count; test++) {
        failed[test] = spectrum->tests[test].outcome == OUTCOME_FAIL;
    }
    g_autoptr(GPtrArray) categories = categories_new();
    Table *table = derive_categories(raw, failed, categories, error);
    if (!table) {
        return NULL;
    }
    Attributes *self = attributes_new(spectrum, table);
    c45_data_doubt_deep_splits(self->coded);
    self->derived = categories_format(categories);
    return self;
}

Attributes *attributes_gather(const Spectrum *spectrum, AttributeSources *sources, Feedback *feedback,
                              GError **error) {
    bool as_given = !sources->categories && !sources->inputs && !sources->derive;
    g_autofree char *path = find_table(spectrum->folder, sources);
    g_autoptr(Table) table = path ? read_table(path, spectrum, sources, !as_given, feedback, error) : NULL;
    if (path && !table) {
        return NULL;
    }
    if (!table || !as_given) {
        g_autoptr(RawValues) raw = gather_raw_values(spectrum, table, sources->inputs, feedback, error);
        if (!raw) {
            return NULL;
        }
        if (!sources->categories) {
            return derive(spectrum, raw, error);
        }
        table_free(table);
        table = apply_file(sources->categories, raw, feedback, error);
        if (!table) {
            return NULL;
        }
    }
    Attributes *self = attributes_new(spectrum, g_steal_pointer(&table));
    self->origin = g_strdup(sources->categories ? sources->categories : path);
    return self;
}
