/* Source metrics as complete tables, and as a short text: the most complex code, and what stands out. */
#include "report/metrics.h"

#include <math.h>
#include <string.h>

#include "report/records.h"
#include "report/text.h"
#include "source/language.h"

enum { TEXT_ROWS = 15, DIGITS = 6, NAME_WIDTH = 36, OUTLIERS_EACH = 3 };

/* A class, or with `method` one of its methods. */
typedef struct {
    const SourceClass *class;
    const SourceMethod *method;
    const double *values; /* by Measure */
} Entry;

typedef struct {
    const char *title;
    Measure measure;
} Shown;

static const Shown class_columns[] = {{"Lines", MEASURE_LOC},         {"Methods", MEASURE_NOM},
                                      {"Complexity", MEASURE_CC},     {"Coupling", MEASURE_CBO},
                                      {"Used by", MEASURE_DEPENDSBY}, {0}};
static const Shown method_columns[] = {{"Lines", MEASURE_LOC},       {"Parameters", MEASURE_NOP},
                                       {"Complexity", MEASURE_CC},   {"Essential", MEASURE_CCE},
                                       {"Nesting", MEASURE_NESTING}, {0}};

static GArray *list_entries(const SourceProject *project, const Metrics *metrics, bool of_methods) {
    GArray *entries = g_array_new(FALSE, FALSE, sizeof(Entry));
    for (unsigned i = 0; i < project->classes->len; i++) {
        const SourceClass *class = project->classes->pdata[i];
        if (!class->file->is_measured) {
            continue;
        }
        if (!of_methods) {
            g_array_append_vals(entries, &(Entry){class, NULL, metrics_class_totals(metrics, class)}, 1);
        }
        SOURCE_EACH (method, of_methods ? class->methods : NULL) {
            if (source_method_is_declared(method)) {
                g_array_append_vals(entries, &(Entry){class, method, metrics_method_row(metrics, method)}, 1);
            }
        }
    }
    return entries;
}

static int compare_entries(gconstpointer left, gconstpointer right, gpointer measure) {
    double a = ((const Entry *)left)->values[*(Measure *)measure],
           b = ((const Entry *)right)->values[*(Measure *)measure];
    return (a < b) - (a > b);
}

static void sort_greatest_first(GArray *entries, Measure measure) {
    g_array_sort_with_data(entries, compare_entries, &measure);
}

static char *signature_of(const SourceMethod *method) {
    GString *text = g_string_append_c(g_string_new(method->name), '(');
    for (unsigned i = 0; i < method->n_parameters; i++) {
        const TypeUse *type = &method->parameters[i].type;
        const char *word = source_class_is_java(method->owner) ? type->name : method->parameters[i].name;
        g_string_append(g_string_append(text, i ? ", " : ""), word ? word : "");
        for (unsigned j = 0; j < type->dimensions; j++) {
            g_string_append(text, "[]");
        }
    }
    return g_string_free(g_string_append_c(text, ')'), FALSE);
}

static void write_records(const Output *out, const Metrics *metrics, GArray *entries, bool of_methods) {
    static const char *const kinds[] = {"class",      "interface", "enum",     "record",
                                        "annotation", "anonymous", "function", "module"};
    g_autoptr(GArray) columns = of_methods ? metrics_method_columns() : metrics_class_columns();
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_add_many(builder, "class", of_methods ? "method" : "kind", "file", "line", "problem",
                            NULL);
    for (unsigned i = 0; i < columns->len; i++) {
        g_strv_builder_add(builder, g_array_index(columns, MetricColumn, i).name);
    }
    g_auto(GStrv) names = g_strv_builder_end(builder);
    g_autoptr(Records) records = records_begin(out, (const char *const *)names);
    g_autofree double *row = g_new(double, columns->len);
    if (out->top) {
        sort_greatest_first(entries, MEASURE_CC);
    }
    for (size_t i = 0; i < output_limit(out, entries->len, 0); i++) {
        const Entry *entry = &g_array_index(entries, Entry, i);
        g_autofree char *signature = of_methods ? signature_of(entry->method) : NULL;
        bool is_function = of_methods && entry->class->kind == CLASS_FUNCTION;
        records_text(records, is_function ? entry->class->package : entry->class->qualified);
        records_text(records, of_methods ? signature : kinds[entry->class->kind]);
        records_text(records, entry->class->file->path);
        records_count(records, of_methods ? entry->method->line : entry->class->line);
        records_text(records, entry->class->file->problem);
        if (!of_methods) {
            metrics_class_row(metrics, entry->class, row);
        }
        for (unsigned j = 0; j < columns->len; j++) {
            bool applies = metric_applies(&g_array_index(columns, MetricColumn, j), entry->class);
            records_number(records, !applies ? NAN : of_methods ? entry->values[j] : row[j], DIGITS);
        }
    }
}

static void print_name_and_place(const Output *out, const Entry *entry) {
    const SourceClass *class = entry->class;
    const char *name = class->qualified + strlen(class->package) + (*class->package != '\0');
    const char *method = entry->method ? entry->method->name : NULL;
    g_autofree char *whole =
        method && class->kind == CLASS_FUNCTION ? g_strdup(method) : g_strjoin(".", name, method, NULL);
    g_autofree char *clipped = text_clip(whole, NAME_WIDTH);
    text_print(out, STYLE_BOLD, "  %s", clipped);
    text_print(out, STYLE_PLAIN, "%*s", (int)(NAME_WIDTH + 2 - g_utf8_strlen(clipped, -1)), "");
    text_print(out, STYLE_PLACE, "%s:%u", class->file->path,
               entry->method ? entry->method->line : class->line);
    text_print(out, STYLE_PLAIN, "\n");
}

static void print_table(const Output *out, GArray *entries, const Shown *columns, const char *what) {
    sort_greatest_first(entries, MEASURE_CC);
    for (const Shown *column = columns; column->title; column++) {
        text_print(out, STYLE_DIM, "  %s", column->title);
    }
    text_print(out, STYLE_DIM, "  %s, most complex first\n", what);
    for (size_t i = 0; i < output_limit(out, entries->len, TEXT_ROWS); i++) {
        const Entry *entry = &g_array_index(entries, Entry, i);
        for (const Shown *column = columns; column->title; column++) {
            text_print(out, STYLE_PLAIN, "%*.0f", (int)strlen(column->title) + 2,
                       entry->values[column->measure]);
        }
        print_name_and_place(out, entry);
    }
}

/* An outlier is past the usual advice for its metric, and among the worst of the project. */
static void print_outliers(const Output *out, GArray *classes, GArray *methods) {
    static const struct {
        bool of_methods;
        Measure measure;
        double limit;
        const char *noun, *unit;
    } checks[] = {
        {true, MEASURE_CC, 15, "Methods", "independent paths"},
        {true, MEASURE_NESTING, 5, "Methods", "levels of nesting"},
        {true, MEASURE_LOC, 100, "Methods", "lines"},
        {true, MEASURE_NOP, 7, "Methods", "parameters"},
        {false, MEASURE_CBO, 40, "Classes", "other classes in use"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(checks); i++) {
        GArray *all = checks[i].of_methods ? methods : classes;
        g_autoptr(GArray) over = g_array_new(FALSE, FALSE, sizeof(Entry));
        for (unsigned j = 0; j < all->len; j++) {
            if (g_array_index(all, Entry, j).values[checks[i].measure] > checks[i].limit) {
                g_array_append_val(over, g_array_index(all, Entry, j));
            }
        }
        if (over->len) {
            text_print(out, STYLE_YELLOW, "\n%s with over %.0f %s: %u of %u\n", checks[i].noun,
                       checks[i].limit, checks[i].unit, over->len, all->len);
        }
        sort_greatest_first(over, checks[i].measure);
        for (unsigned j = 0; j < MIN(over->len, OUTLIERS_EACH); j++) {
            text_print(out, STYLE_PLAIN, "%7.0f", g_array_index(over, Entry, j).values[checks[i].measure]);
            print_name_and_place(out, &g_array_index(over, Entry, j));
        }
    }
}

static void write_text(const Output *out, const SourceProject *project, const Metrics *metrics,
                       bool of_methods) {
    g_autoptr(GArray) classes = list_entries(project, metrics, false);
    g_autoptr(GArray) methods = list_entries(project, metrics, true);
    unsigned n_files = 0, n_classes = 0, n_lines = 0;
    for (unsigned i = 0; i < project->files->len; i++) {
        n_files += ((const SourceFile *)project->files->pdata[i])->is_measured;
    }
    for (unsigned i = 0; i < classes->len; i++) {
        const SourceClass *class = g_array_index(classes, Entry, i).class;
        n_classes += class->kind < CLASS_FUNCTION;
        n_lines += class->outer ? 0 : class->lines.code;
    }
    text_print(out, STYLE_BOLD, "Files: %u   Classes: %u   Methods: %u   Lines of code: %u\n\n", n_files,
               n_classes, methods->len, n_lines);
    print_table(out, of_methods ? methods : classes, of_methods ? method_columns : class_columns,
                of_methods ? "Method" : "Class");
    print_outliers(out, classes, methods);
    text_print(out, STYLE_DIM, "\n--format csv or json gives every row and metric; --list defines them.\n");
}

void report_metrics(const Output *out, const SourceProject *project, const Metrics *metrics,
                    bool of_methods) {
    if (out->format == FORMAT_TEXT) {
        write_text(out, project, metrics, of_methods);
        return;
    }
    g_autoptr(GArray) entries = list_entries(project, metrics, of_methods);
    write_records(out, metrics, entries, of_methods);
}

void report_metric_list(const Output *out, const GArray *columns) {
    static const char *const names[] = {"name", "attribute", "meaning", NULL};
    g_autoptr(Records) records = out->format == FORMAT_TEXT ? NULL : records_begin(out, names);
    for (unsigned i = 0; i < columns->len; i++) {
        const MetricColumn *column = &g_array_index(columns, MetricColumn, i);
        if (records) {
            records_text(records, column->name);
            records_text(records, column->attribute);
            records_text(records, column->meaning);
        } else {
            text_print(out, STYLE_BOLD, "%-20s", column->name);
            text_print(out, STYLE_PLAIN, "%-13s%s\n", column->attribute, column->meaning);
        }
    }
}
