/* Writes the frame of the page around its parts of JSON, so that no text of the user's can become markup or
 * script. */
#include "report/page.h"

#include <string.h>

#include "base/embedded.h"

EMBEDDED_DECLARE(page_style);
EMBEDDED_DECLARE(page_script);

static void write_escaped(FILE *file, const char *text) {
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    g_autofree char *escaped = g_markup_escape_text(valid, -1);
    fputs(escaped, file);
}

/* The policy lets this one script run, and lets nothing be fetched. */
static char *script_digest(void) {
    g_autoptr(GChecksum) checksum = g_checksum_new(G_CHECKSUM_SHA256);
    g_checksum_update(checksum, (const guchar *)EMBEDDED(page_script), (gssize)EMBEDDED_SIZE(page_script));
    guint8 digest[32];
    gsize size = sizeof digest;
    g_checksum_get_digest(checksum, digest, &size);
    return g_base64_encode(digest, size);
}

void page_begin(FILE *file, const char *title, const char *fallback) {
    g_autofree char *digest = script_digest();
    fprintf(file,
            "<!DOCTYPE html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n"
            "<meta name=\"generator\" content=\"faultline " FAULTLINE_VERSION "\">\n"
            "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
            "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; img-src data:; "
            "style-src 'unsafe-inline'; script-src 'sha256-%s'\">\n<title>",
            digest);
    write_escaped(file, title);
    fprintf(file, " \u00b7 faultline</title>\n<style>\n%s</style>\n<body data-title=\"",
            EMBEDDED(page_style));
    write_escaped(file, title);
    fputs("\">\n<pre id=\"fallback\">", file);
    write_escaped(file, fallback ? fallback : "This page needs JavaScript.");
    fputs("</pre>\n", file);
}

/* In JSON a '<' stands only inside strings, where its escape means the same and ends no element. */
void page_add_text(FILE *file, const char *name, const char *json) {
    fprintf(file, "<script type=\"application/json\" id=\"part-%s\">", name);
    for (const char *bracket; (bracket = strchr(json, '<')); json = bracket + 1) {
        fwrite(json, 1, (size_t)(bracket - json), file);
        fputs("\\u003c", file);
    }
    fputs(json, file);
    fputs("</script>\n", file);
}

void page_add(FILE *file, const char *name, json_t *value) {
    g_autofree char *json = json_dumps(value, JSON_COMPACT | JSON_ENCODE_ANY | JSON_REAL_PRECISION(4));
    page_add_text(file, name, json);
    json_decref(value);
}

void page_end(FILE *file) {
    fprintf(file, "<script>%s</script>\n</html>\n", EMBEDDED(page_script));
}
