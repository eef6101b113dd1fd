/* Writes the three files of GZoltar 1.7, whose lists have no quoting: readers split a test's row at its
 * outcome. */
#include <string.h>

#include "formats/export/export.h"

/* A spreadsheet would run a cell that opens with one of these, whether or not we meant it as a cell. */
static void write_name(FILE *file, const char *name) {
    g_autofree char *line = export_one_line(name);
    for (const char *c = line; *c; c++) {
        bool opens_cell = c == line || strchr(",;\"", c[-1]);
        if (opens_cell && strchr("=+-@", *c) && !g_ascii_isdigit(c[1])) {
            fputc('\'', file);
        }
        fputc(*c, file);
    }
}

void gzoltar_write_matrix(FILE *file, const Spectrum *spectrum, const Table *attributes G_GNUC_UNUSED) {
    size_t width = 2 * (size_t)spectrum->element_count;
    g_autofree char *row = g_malloc(width + 2);
    g_autofree uint32_t *elements = g_new(uint32_t, spectrum->element_count);
    for (size_t i = 0; i < width; i++) {
        row[i] = i % 2 ? ' ' : '0';
    }
    row[width + 1] = '\n';
    for (uint32_t t = 0; t < spectrum->test_count; t++) {
        size_t count = index_set_list(spectrum->tests[t].elements, elements);
        for (size_t i = 0; i < count; i++) {
            row[2 * (size_t)elements[i]] = '1';
        }
        row[width] = spectrum->tests[t].outcome == OUTCOME_FAIL ? '-' : '+';
        fwrite(row, 1, width + 2, file);
        for (size_t i = 0; i < count; i++) {
            row[2 * (size_t)elements[i]] = '0';
        }
    }
}

void gzoltar_write_elements(FILE *file, const Spectrum *spectrum, const Table *attributes G_GNUC_UNUSED) {
    fputs("name\n", file);
    for (uint32_t i = 0; i < spectrum->element_count; i++) {
        write_name(file, spectrum->elements[i].name);
        fputc('\n', file);
    }
}

void gzoltar_write_tests(FILE *file, const Spectrum *spectrum, const Table *attributes G_GNUC_UNUSED) {
    fputs("name,outcome,runtime,stacktrace\n", file);
    for (const Test *test = spectrum->tests; test < spectrum->tests + spectrum->test_count; test++) {
        write_name(file, test->name);
        fprintf(file, ",%s,%.0f,", test->outcome == OUTCOME_FAIL ? "FAIL" : "PASS", test->seconds * 1e9);
        write_name(file, test->message ? test->message : "");
        fputc('\n', file);
    }
}
