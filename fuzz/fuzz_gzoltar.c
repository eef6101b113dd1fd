/* GZoltar's three files, given as one input with '~' between them. */
#include <string.h>

#include "formats/gzoltar.h"
#include "support.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static const char *const names[] = {"spectra.csv", "tests.csv", "matrix.txt"};
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        const uint8_t *cut = size ? memchr(data, '~', size) : NULL;
        size_t length = cut ? (size_t)(cut - data) : size;
        fuzz_file(names[i], data, length);
        data += length + (cut != NULL);
        size -= length + (cut != NULL);
    }
    g_autoptr(GError) error = NULL;
    g_autoptr(Spectrum) spectrum = gzoltar_read(fuzz_folder(), &error);
    g_assert((spectrum == NULL) == (error != NULL));
    return 0;
}
