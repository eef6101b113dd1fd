/* The table of formats that a run can be exported in, and the saving of their files. */
#include "formats/export/export.h"

#include <errno.h>
#include <unistd.h>

#include "base/files.h"

static const ExportFormat formats[] = {
    {"gzoltar", .files = {{"matrix.txt", gzoltar_write_matrix},
                          {"spectra.csv", gzoltar_write_elements},
                          {"tests.csv", gzoltar_write_tests}}},
    {"tcm", .files = {{NULL, tcm_write}}},
    {"arff", .files = {{NULL, arff_write_coverage}}},
    {"arff-attributes", .needs_attributes = true, .files = {{NULL, arff_write_attributes}}},
};

const ExportFormat *export_find(const char *name, GError **error) {
    g_autoptr(GString) names = g_string_new(NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(formats); i++) {
        if (g_ascii_strcasecmp(name, formats[i].name) == 0) {
            return &formats[i];
        }
        g_string_append_printf(names, "%s%s", i ? ", " : "", formats[i].name);
    }
    fail(error, "export has no format '%s'; give --format one of %s", name, names->str);
    return NULL;
}

static bool write_new(const char *path, ExportWriter *write, const Spectrum *spectrum,
                      const Table *attributes, GPtrArray *made, GError **error) {
    FILE *file = fopen(path, "wx");
    if (!file) {
        return errno == EEXIST ? fail_at(error, path, 0, "the file exists; remove it or choose another name")
                               : fail_errno(error, path, "write");
    }
    g_ptr_array_add(made, g_strdup(path));
    write(file, spectrum, attributes);
    bool is_written = !ferror(file);
    return (fclose(file) == 0 && is_written) || fail_errno(error, path, "write");
}

bool export_save(const ExportFormat *format, const Spectrum *spectrum, const Table *attributes,
                 const char *path, GError **error) {
    g_autoptr(GPtrArray) made = g_ptr_array_new_with_free_func(g_free);
    bool is_saved = !format->files[0].name || make_folder(path, error);
    for (size_t i = 0; is_saved && i < EXPORT_MAX_FILES && format->files[i].write; i++) {
        g_autofree char *file = g_build_filename(path, format->files[i].name, NULL);
        is_saved = write_new(file, format->files[i].write, spectrum, attributes, made, error);
    }
    for (guint i = 0; !is_saved && i < made->len; i++) {
        unlink(made->pdata[i]);
    }
    return is_saved;
}

char *export_one_line(const char *text) {
    char *line = g_strdup(text);
    for (char *c = line; *c; c++) {
        *c = g_ascii_iscntrl(*c) ? ' ' : *c;
    }
    return line;
}
