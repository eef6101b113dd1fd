/* The TCM reader, and through it the line reader and the decompressors. */
#include "formats/tcm.h"
#include "support.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    g_autoptr(GError) error = NULL;
    g_autoptr(Spectrum) spectrum = tcm_read(fuzz_file("run.tcm", data, size), &error);
    g_assert((spectrum == NULL) == (error != NULL));
    return 0;
}
