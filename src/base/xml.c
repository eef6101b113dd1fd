/* Feeds a file to expat in chunks, and turns its complaints into errors with a line number. */
#include "base/xml.h"

#include <expat.h>
#include <string.h>

#include "base/input.h"

enum { MAX_DEPTH = 200 };

struct Xml {
    XML_Parser parser;
    const char *path;
    const XmlHandlers *handlers;
    void *data;
    const char **attributes;
    unsigned depth;
    GError *error;
};

void xml_fail(Xml *self, const char *format, ...) {
    if (self->error) {
        return;
    }
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *cause = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    fail_at(&self->error, self->path, XML_GetCurrentLineNumber(self->parser), "%s", cause);
    XML_StopParser(self->parser, XML_FALSE);
}

const char *xml_attribute(const Xml *self, const char *name, const char *fallback) {
    for (const char **pair = self->attributes; *pair; pair += 2) {
        if (strcmp(pair[0], name) == 0) {
            return pair[1];
        }
    }
    return fallback;
}

uint64_t xml_count(Xml *self, const char *name) {
    const char *text = xml_attribute(self, name, "");
    char *end = NULL;
    uint64_t count = g_ascii_strtoull(text, &end, 10);
    if (!g_ascii_isdigit(*text) || *end) {
        xml_fail(self, "'%s' should be a whole number, not '%.40s'; write the file again", name, text);
        return 0;
    }
    return count;
}

static void on_open(void *pointer, const char *tag, const char **attributes) {
    Xml *self = pointer;
    self->attributes = attributes;
    if (++self->depth > MAX_DEPTH) {
        xml_fail(self, "elements are nested more than %d deep, which no test tool does", MAX_DEPTH);
    }
    if (!self->error && self->handlers->open) {
        self->handlers->open(self, tag, self->data);
    }
}

static void on_close(void *pointer, const char *tag) {
    Xml *self = pointer;
    self->depth--;
    if (!self->error && self->handlers->close) {
        self->handlers->close(self, tag, self->data);
    }
}

static void on_text(void *pointer, const char *text, int length) {
    const Xml *self = pointer;
    if (!self->error) {
        self->handlers->text(text, (size_t)length, self->data);
    }
}

static void on_entity(void *pointer, const char *name G_GNUC_UNUSED, int is_parameter G_GNUC_UNUSED,
                      const char *value G_GNUC_UNUSED, int length G_GNUC_UNUSED,
                      const char *base G_GNUC_UNUSED, const char *system G_GNUC_UNUSED,
                      const char *public G_GNUC_UNUSED, const char *notation G_GNUC_UNUSED) {
    xml_fail(pointer, "the DOCTYPE declares entities, which can expand without bound; "
                      "remove the part in square brackets");
}

static void parse(Xml *self, const char *bytes, size_t length, bool is_end) {
    if (XML_Parse(self->parser, bytes, (int)length, is_end) != XML_STATUS_ERROR) {
        return;
    }
    const char *cause = XML_ErrorString(XML_GetErrorCode(self->parser));
    xml_fail(self, "the XML is %s (%s); write the file again", is_end ? "truncated" : "damaged", cause);
}

bool xml_read(const char *path, const XmlHandlers *handlers, void *data, GError **error) {
    g_autoptr(Input) input = input_open(path, error);
    if (!input) {
        return false;
    }
    Xml self = {XML_ParserCreate(NULL), path, handlers, data};
    XML_SetUserData(self.parser, &self);
    XML_SetElementHandler(self.parser, on_open, on_close);
    XML_SetCharacterDataHandler(self.parser, handlers->text ? on_text : NULL);
    XML_SetEntityDeclHandler(self.parser, on_entity);
    const char *bytes = NULL;
    size_t length = 0;
    while (!self.error && input_next_chunk(input, &bytes, &length, &self.error)) {
        parse(&self, bytes, length, false);
    }
    if (!self.error) {
        parse(&self, "", 0, true);
    }
    XML_ParserFree(self.parser);
    if (self.error) {
        g_propagate_error(error, self.error);
    }
    return !self.error;
}
