/* The texts that the C and C++ runners read: lists of cases, printed parameters, templates and linker names.
 */
#include "collect/native/listings.h"
#include "collect/native/names.h"
#include "collect/native/template.h"
#include "support.h"

static const char *itself(const char *name, void *data G_GNUC_UNUSED) {
    return name[0] == '?' ? NULL : "it's {a} \"value\"";
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    g_autofree char *text = g_strndup(size ? (const char *)data : "", size);
    g_ptr_array_unref(googletest_parse_listing(text));
    g_ptr_array_unref(catch2_parse_listing(text));
    g_strfreev(template_fill_command((char *[]){"sh", "-c", text, text, NULL}, itself, NULL, NULL));
    g_free(bare_name(text));
    return 0;
}
