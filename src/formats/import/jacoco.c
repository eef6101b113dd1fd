/* JaCoCo's XML report. A line is run where any of its instructions is. The report counts a line's branches
 * but does not say which were taken, so none are read. */
#include <string.h>

#include "base/xml.h"
#include "formats/import/readers.h"

typedef struct {
    Coverage *coverage;
    GString *package;
    GString *class;
    bool has_source_files;
} Reader;

static void select_file(Reader *self, const char *name) {
    g_autofree char *path = g_build_filename(self->package->str, name, NULL);
    coverage_select_file(self->coverage, path);
}

static void on_open(Xml *xml, const char *tag, void *data) {
    Reader *self = data;
    if (g_str_equal(tag, "line")) {
        coverage_add_line(self->coverage, xml_count(xml, "nr"), xml_count(xml, "ci") > 0);
        return;
    }
    const char *name = xml_attribute(xml, "name", "");
    if (g_str_equal(tag, "package")) {
        g_string_assign(self->package, name);
    } else if (g_str_equal(tag, "sourcefile")) {
        self->has_source_files = true;
        select_file(self, name);
    } else if (g_str_equal(tag, "class")) {
        const char *slash = strrchr(name, '/');
        g_string_assign(self->class, slash ? slash + 1 : name);
        select_file(self, xml_attribute(xml, "sourcefilename", ""));
    } else if (g_str_equal(tag, "method") && xml_attribute(xml, "line", NULL)) {
        /* Only first lines are given, so a lambda would swallow the rest of the method around it. */
        g_autofree char *function = g_strconcat(self->class->str, ".", name, NULL);
        coverage_add_function(self->coverage, g_str_has_prefix(name, "lambda$") ? "" : function,
                              xml_count(xml, "line"), 0);
    }
}

bool jacoco_read(Coverage *coverage, const char *path, GError **error) {
    g_autoptr(GString) package = g_string_new(NULL);
    g_autoptr(GString) class = g_string_new(NULL);
    Reader self = {coverage, package, class};
    return xml_read(path, &(XmlHandlers){on_open}, &self, error) &&
           (self.has_source_files ||
            fail_at(error, path, 0, "the report has no lines; compile with debug information (javac -g)"));
}
