/* Writes each remark at once as a compiler's message, or gathers them all into one SARIF document. */
#include "report/annotations.h"

#include <math.h>

#include "report/json.h"
#include "report/text.h"

struct Annotations {
    const Output *out;
    const AnnotationKind *kind;
    json_t *results;
};

static const char *const severity_names[] = {"note", "warning"};

Annotations *annotations_begin(const Output *out, const AnnotationKind *kind) {
    return g_memdup2(&(Annotations){out, kind, json_array()}, sizeof(Annotations));
}

/* In a SARIF message braces mark placeholders, and "[text](target)" is a link. */
static json_t *message_json(const char *text) {
    g_autoptr(GString) plain = g_string_new(text);
    g_string_replace(plain, "{", "{{", 0);
    g_string_replace(plain, "}", "}}", 0);
    g_string_replace(plain, "](", "] (", 0);
    return json_pack("{so}", "text", json_text(plain->str));
}

static json_t *location_json(Spot spot) {
    /* GitHub refuses the whole file if one result has no physical place, so the root stands in. */
    if (!spot.path) {
        return json_pack("{s{s{ss ss}} s[{so}]}", "physicalLocation", "artifactLocation", "uri", ".",
                         "uriBaseId", "%SRCROOT%", "logicalLocations", "name", json_text(spot.name));
    }
    bool is_absolute = g_path_is_absolute(spot.path);
    g_autofree char *escaped =
        g_uri_escape_string(spot.path + (g_str_has_prefix(spot.path, "./") ? 2 : 0), "/", false);
    g_autofree char *uri = g_strconcat(is_absolute ? "file://" : "", escaped, NULL);
    return json_pack("{s{s{ss ss*} so*}}", "physicalLocation", "artifactLocation", "uri", uri, "uriBaseId",
                     is_absolute ? NULL : "%SRCROOT%", "region",
                     spot.line ? json_pack("{sI}", "startLine", (json_int_t)spot.line) : NULL);
}

/* An editor reads one line as one place, so no line end of the user's may get in. */
static void print_line(const Annotations *self, Spot spot, Severity severity, const char *message) {
    g_autofree char *line = g_strdup_printf("%s:%u:1: %s: %s", spot.path ? spot.path : spot.name,
                                            MAX(spot.line, 1), severity_names[severity], message);
    text_print(self->out, STYLE_PLAIN, "%s\n", g_strdelimit(line, "\r\n", ' '));
}

void annotations_add(Annotations *self, Spot spot, Severity severity, double rank, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    if (self->out->format != FORMAT_SARIF) {
        print_line(self, spot, severity, message);
        return;
    }
    json_array_append_new(self->results, json_pack("{ss si ss so* so s[o] s[]}", "ruleId", self->kind->id,
                                                   "ruleIndex", 0, "level", severity_names[severity], "rank",
                                                   rank >= 0 ? json_real(MIN(round(rank), 100)) : NULL,
                                                   "message", message_json(message), "locations",
                                                   location_json(spot), "relatedLocations"));
}

void annotations_relate(Annotations *self, Spot spot, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    if (self->out->format != FORMAT_SARIF) {
        print_line(self, spot, SEVERITY_NOTE, message);
        return;
    }
    json_t *last = json_array_get(self->results, json_array_size(self->results) - 1);
    json_t *related = json_object_get(last, "relatedLocations");
    json_t *location = location_json(spot);
    json_object_set_new(location, "id", json_integer((json_int_t)json_array_size(related) + 1));
    json_object_set_new(location, "message", message_json(message));
    json_array_append_new(related, location);
}

void annotations_end(Annotations *self) {
    if (self->out->format == FORMAT_SARIF) {
        const AnnotationKind *kind = self->kind;
        json_t *rule =
            json_pack("{ss s{ss} s{ss} s{ss}}", "id", kind->id, "shortDescription", "text", kind->title,
                      "fullDescription", "text", kind->help, "help", "text", kind->help);
        json_print(self->out->file,
                   json_pack("{ss ss s[{s{s{ss ss s[o]}} sO}]}", "$schema",
                             "https://json.schemastore.org/sarif-2.1.0.json", "version", "2.1.0", "runs",
                             "tool", "driver", "name", "faultline", "version", FAULTLINE_VERSION, "rules",
                             rule, "results", self->results));
    }
    json_decref(self->results);
    g_free(self);
}
