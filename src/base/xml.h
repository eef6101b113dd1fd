/* Streams an XML file, plain or compressed, through handlers. No DTD is fetched, and a file that declares
 * entities is refused, so that none can expand without bound. */
#pragma once

#include "base/error.h"

typedef struct Xml Xml;

/* Any may be NULL. `data` is the pointer given to xml_read. */
typedef struct {
    void (*open)(Xml *xml, const char *tag, void *data);
    void (*close)(Xml *xml, const char *tag, void *data);
    void (*text)(const char *text, size_t length, void *data); /* in pieces, not NUL-terminated */
} XmlHandlers;

bool xml_read(const char *path, const XmlHandlers *handlers, void *data, GError **error);

/* An attribute of the element being opened, or `fallback`. */
const char *xml_attribute(const Xml *self, const char *name, const char *fallback);

/* An attribute that must be a whole number. Where it is not, calls xml_fail and returns 0. */
uint64_t xml_count(Xml *self, const char *name);

/* Makes xml_read fail with this cause, at the current line. No handler is called after it. */
void xml_fail(Xml *self, const char *format, ...) G_GNUC_PRINTF(2, 3);
