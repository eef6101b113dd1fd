/* A table of attributes, and its joining to the tests of a run. */
#include "rules/attribute_file.h"
#include "support.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    g_autoptr(Spectrum) spectrum = spectrum_new("run");
    spectrum_add_test(spectrum, &(Test){.name = "a", .outcome = OUTCOME_FAIL});
    spectrum_add_test(spectrum, &(Test){.name = "p.B#b[1]", .outcome = OUTCOME_PASS});
    spectrum_add_test(spectrum, &(Test){.name = "007", .outcome = OUTCOME_PASS});
    spectrum_add_test(spectrum, &(Test){.name = "d", .outcome = OUTCOME_SKIP});
    const char *path = fuzz_file(size > 0 && data[0] == '@' ? "t.arff" : "t.csv", data, size);
    g_autoptr(GError) unread = NULL;
    g_autoptr(AttributeFile) file = attribute_file_read(path, &unread);
    g_assert((file == NULL) == (unread != NULL));
    for (int raw = 0; file && raw < 2; raw++) {
        g_autoptr(GError) error = NULL;
        g_autoptr(Table) table = attribute_file_join(file, spectrum, raw, NULL, &error);
        g_assert((table == NULL) == (error != NULL));
    }
    return 0;
}
