/* Cobertura's XML, as gcovr, coverage.py, Coverlet, PHPUnit and others write it. A class's file name is
 * relative to one of the <source> folders. */
#include "base/xml.h"
#include "formats/import/readers.h"

enum { MAX_SOURCES = 100 };

typedef struct {
    Coverage *coverage;
    GPtrArray *sources;
    GString *text;
    bool in_source;
    GString *method;
    uint64_t first, last; /* of the method's lines */
} Reader;

static void select_file(const Reader *self, const char *name) {
    for (guint i = 0; i < self->sources->len && !g_path_is_absolute(name); i++) {
        g_autofree char *folder = g_canonicalize_filename(self->sources->pdata[i], self->coverage->root);
        g_autofree char *path = g_build_filename(folder, name, NULL);
        if (g_file_test(path, G_FILE_TEST_EXISTS)) {
            coverage_select_file(self->coverage, path);
            return;
        }
    }
    coverage_select_file(self->coverage, name);
}

static void on_open(Xml *xml, const char *tag, void *data) {
    Reader *self = data;
    if (g_str_equal(tag, "line")) {
        uint64_t line = xml_count(xml, "number");
        coverage_add_line(self->coverage, line, xml_count(xml, "hits"));
        self->first = MIN(self->first, line);
        self->last = MAX(self->last, line);
    } else if (g_str_equal(tag, "method")) {
        g_string_assign(self->method, xml_attribute(xml, "name", ""));
        self->first = UINT64_MAX;
        self->last = 0;
    } else if (g_str_equal(tag, "class")) {
        const char *name = xml_attribute(xml, "filename", NULL);
        if (name) {
            select_file(self, name);
        } else {
            xml_fail(xml, "the class has no filename; write the report in Cobertura's format, not Clover's");
        }
    }
    self->in_source = g_str_equal(tag, "source");
    g_string_truncate(self->text, 0);
}

static void on_close(Xml *xml G_GNUC_UNUSED, const char *tag, void *data) {
    Reader *self = data;
    if (self->in_source && self->sources->len < MAX_SOURCES) {
        g_ptr_array_add(self->sources, g_strstrip(g_strdup(self->text->str)));
    } else if (g_str_equal(tag, "method")) {
        coverage_add_function(self->coverage, self->method->str, self->first, self->last);
    }
    self->in_source = false;
}

static void on_text(const char *text, size_t length, void *data) {
    Reader *self = data;
    if (self->in_source) {
        g_string_append_len(self->text, text, (gssize)length);
    }
}

bool cobertura_read(Coverage *coverage, const char *path, GError **error) {
    g_autoptr(GPtrArray) sources = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GString) text = g_string_new(NULL);
    g_autoptr(GString) method = g_string_new(NULL);
    Reader self = {coverage, sources, text, .method = method};
    return xml_read(path, &(XmlHandlers){on_open, on_close, on_text}, &self, error);
}
