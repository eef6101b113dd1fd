/* Every reader of import, and the matching of what they read. The input is a file of coverage, and after a
 * '~' one of results; without that, the test "t" fails. */
#include <string.h>

#include "formats/import/import.h"
#include "support.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static const char results[] = "test,exit\nt,1\n";
    const char *first = fuzz_next_file("t.first", "~", &data, &size);
    const char *paths[] = {
        first, size ? fuzz_file("t.second", data, size) : fuzz_file("results", results, strlen(results)),
        NULL};
    g_autoptr(GError) error = NULL;
    g_autoptr(Spectrum) spectrum = import_spectrum(paths, &(ImportOptions){fuzz_folder()}, &error);
    g_assert((spectrum == NULL) == (error != NULL));
    return 0;
}
