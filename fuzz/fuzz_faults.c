/* The list of known faults. */
#include "formats/faults.h"
#include "support.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    g_autoptr(Spectrum) spectrum = spectrum_new("run");
    spectrum_add_element(spectrum, (Element){.name = "p$C#m(int,int):3"});
    g_autoptr(GError) error = NULL;
    g_autoptr(GArray) faults = faults_read(fuzz_file("faults.csv", data, size), spectrum, NULL, &error);
    g_assert((faults == NULL) == (error != NULL));
    return 0;
}
