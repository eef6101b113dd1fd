/* What a probe saw in watched functions. */
#include "runners/watch.h"
#include "support.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    g_autoptr(Visits) seen = visits_parse(size ? (const char *)data : "", size, 2);
    for (const Visit *visit = seen->visits; visit < seen->visits + seen->count; visit++) {
        g_assert(visit->watch < 2);
        for (unsigned i = 0; i < visit->value_count; i++) {
            g_assert(g_utf8_validate(visit->values[i].text, -1, NULL));
        }
    }
    return 0;
}
