/* The reader of what Rust's test harness prints. */
#include "runners/rust/harness.h"
#include "support.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    g_autofree char *text = g_strndup(size ? (const char *)data : "", size);
    g_autoptr(HarnessReport) report = harness_parse(text);
    g_assert(report->tests->len == g_hash_table_size(report->by_name));
    g_free(harness_message(text));
    return 0;
}
