/* GZoltar's three files, given as one input with '~' between them. */
#include "formats/gzoltar/gzoltar.h"
#include "support.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static const char *const names[] = {"spectra.csv", "tests.csv", "matrix.txt"};
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        fuzz_next_file(names[i], "~", &data, &size);
    }
    g_autoptr(GError) error = NULL;
    g_autoptr(Spectrum) spectrum = gzoltar_read(fuzz_folder(), &error);
    g_assert((spectrum == NULL) == (error != NULL));
    return 0;
}
