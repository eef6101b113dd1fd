/* What git blame prints. */
#include "collect/history.h"
#include "support.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    g_autofree char *text = g_strndup(size ? (const char *)data : "", size);
    g_autoptr(GArray) dates = g_array_new(false, true, sizeof(int64_t));
    history_read_blame(text, 1, dates);
    return 0;
}
