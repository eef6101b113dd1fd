/* Any bytes as the notes of how the test JVMs were started. */
#include "runners/jvm/launches.h"
#include "support.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    g_autofree char *text = g_strndup(size ? (const char *)data : "", size);
    g_auto(GStrv) records = g_strsplit(text, "\n", -1);
    jvm_launches_free(jvm_launches_parse(records));
    return 0;
}
