/* The reader of stored runs. */
#include "store/store.h"
#include "support.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    g_autoptr(GError) error = NULL;
    g_autoptr(Spectrum) spectrum = store_load(fuzz_file("run.sqlite", data, size), &error);
    g_assert((spectrum == NULL) == (error != NULL));
    return 0;
}
