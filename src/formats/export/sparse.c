/* Writes the formats that list each test's elements by number: TCM, and Weka's sparse ARFF. ARFF for the
 * tests' attributes is here too, since it shares the quoting. */
#include <string.h>

#include "formats/export/export.h"

/* Writes a row per test: `opening`, "index 1" and `separator` for each element, then what `close` writes. */
static void write_rows(FILE *file, const Spectrum *spectrum, const char *opening, char separator,
                       void (*close)(FILE *file, const Spectrum *spectrum, const Test *test, bool is_empty)) {
    /* Each cell is formatted once, and copied at a fixed width. */
    typedef struct {
        char text[15];
        uint8_t length;
    } Cell;
    g_autofree Cell *cells = g_new0(Cell, spectrum->element_count);
    g_autofree uint32_t *elements = g_new(uint32_t, spectrum->element_count);
    g_autofree char *row = g_malloc_n(spectrum->element_count + 1, sizeof(Cell));
    for (uint32_t i = 0; i < spectrum->element_count; i++) {
        cells[i].length = (uint8_t)snprintf(cells[i].text, sizeof cells[i].text, "%u 1%c", i, separator);
    }
    for (const Test *test = spectrum->tests; test < spectrum->tests + spectrum->test_count; test++) {
        size_t count = index_set_list(test->elements, elements);
        size_t length = 0;
        for (size_t i = 0; i < count; i++) {
            memcpy(row + length, &cells[elements[i]], sizeof(Cell));
            length += cells[elements[i]].length;
        }
        fputs(opening, file);
        fwrite(row, 1, length - (count > 0), file);
        close(file, spectrum, test, count == 0);
    }
}

static void close_tcm_row(FILE *file, const Spectrum *spectrum G_GNUC_UNUSED, const Test *test G_GNUC_UNUSED,
                          bool is_empty G_GNUC_UNUSED) {
    fputc('\n', file);
}

void tcm_write(FILE *file, const Spectrum *spectrum, const Table *attributes G_GNUC_UNUSED) {
    fputs("#tests\n", file);
    for (uint32_t i = 0; i < spectrum->test_count; i++) {
        g_autofree char *name = export_one_line(spectrum->tests[i].name);
        fprintf(file, "%s %s\n", name, spectrum->tests[i].outcome == OUTCOME_FAIL ? "FAILED" : "PASSED");
    }
    fputs("\n#uuts\n", file);
    for (uint32_t i = 0; i < spectrum->element_count; i++) {
        g_autofree char *name = export_one_line(spectrum->elements[i].name);
        fprintf(file, "%s%s\n", *name == '#' ? " " : "", name);
    }
    fputs("\n#matrix\n", file);
    write_rows(file, spectrum, "", ' ', close_tcm_row);
}

static char *quoted(const char *text) {
    g_autofree char *line = export_one_line(text);
    GString *result = g_string_new("'");
    for (const char *c = line; *c; c++) {
        if (strchr("'\"\\%", *c)) {
            g_string_append_c(result, '\\');
        }
        g_string_append_c(result, *c);
    }
    return g_string_free(g_string_append_c(result, '\''), false);
}

static void write_quoted(FILE *file, const char *text) {
    g_autofree char *word = quoted(text);
    fputs(word, file);
}

static const char arff_opening[] = "@relation faultline\n\n";
static const char arff_class[] = "@attribute 'test outcome' {Pass,Fail}\n\n@data\n";

static const char *class_of(const Test *test) {
    return test->outcome == OUTCOME_FAIL ? "Fail" : "Pass";
}

static void close_arff_row(FILE *file, const Spectrum *spectrum, const Test *test, bool is_empty) {
    fprintf(file, "%s%u %s}\n", is_empty ? "" : ",", spectrum->element_count, class_of(test));
}

void arff_write_coverage(FILE *file, const Spectrum *spectrum, const Table *attributes G_GNUC_UNUSED) {
    fputs(arff_opening, file);
    for (uint32_t i = 0; i < spectrum->element_count; i++) {
        fputs("@attribute ", file);
        write_quoted(file, spectrum->elements[i].name);
        fputs(" {0,1}\n", file);
    }
    fputs(arff_class, file);
    write_rows(file, spectrum, "{", ',', close_arff_row);
}

/* Returns its labels as they are written. */
static GPtrArray *declare(FILE *file, const Column *column) {
    GPtrArray *labels = g_ptr_array_new_with_free_func(g_free);
    fputs("@attribute ", file);
    write_quoted(file, column->name);
    bool is_nominal = column->kind == COLUMN_NOMINAL && column->labels->len;
    for (guint i = 0; is_nominal && i < column->labels->len; i++) {
        fputs(i ? "," : " {", file);
        g_ptr_array_add(labels, quoted(column_label(column, (int32_t)i)));
        fputs(labels->pdata[i], file);
    }
    fputs(is_nominal ? "}\n" : " numeric\n", file);
    return labels;
}

void arff_write_attributes(FILE *file, const Spectrum *spectrum, const Table *attributes) {
    fputs(arff_opening, file);
    g_autoptr(GPtrArray) labels = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
    for (size_t i = 0; i < table_width(attributes); i++) {
        g_ptr_array_add(labels, declare(file, table_column(attributes, i)));
    }
    fputs(arff_class, file);
    for (uint32_t row = 0; row < spectrum->test_count; row++) {
        for (size_t i = 0; i < table_width(attributes); i++) {
            const Column *column = table_column(attributes, i);
            if (column_is_missing(column, row)) {
                fputc_unlocked('?', file);
            } else if (column->kind == COLUMN_NOMINAL) {
                fputs_unlocked(((GPtrArray *)labels->pdata[i])->pdata[column->codes[row]], file);
            } else {
                fprintf(file, "%.17g", column->numbers[row]);
            }
            fputc_unlocked(',', file);
        }
        fprintf(file, "%s\n", class_of(&spectrum->tests[row]));
    }
}
