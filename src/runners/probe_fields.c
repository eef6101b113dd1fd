/* Four characters are escaped, so that a record is one line and its fields can be split at tabs. */
#include "runners/probe_fields.h"

#include <string.h>

void probe_append_field(GString *text, const char *field, char end) {
    for (const char *at = field; *at; at++) {
        const char *escape = *at == '\\'   ? "\\\\"
                             : *at == '\t' ? "\\t"
                             : *at == '\n' ? "\\n"
                             : *at == '\r' ? "\\r"
                                           : NULL;
        g_string_append_len(text, escape ? escape : at, escape ? 2 : 1);
    }
    g_string_append_c(text, end);
}

char *probe_unescape(char *field) {
    char *out = strchr(field, '\\');
    for (const char *in = out; in && (*out++ = *in++);) {
        if (in[-1] == '\\' && *in) {
            out[-1] = *in == 't' ? '\t' : *in == 'n' ? '\n' : *in == 'r' ? '\r' : *in;
            in++;
        }
    }
    return field;
}
