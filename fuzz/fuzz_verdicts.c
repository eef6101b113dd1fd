/* What cmocka and Unity programs print of their cases. */
#include "runners/native/cases/frameworks.h"
#include "runners/native/cases/rehearsal.h"
#include "support.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static const char *const symbols[] = {"__wrap__cmocka_run_group_tests", "__wrap_UnityDefaultTestRun"};
    static const char *const names[] = {"a", "b", "c", "b"};
    g_autoptr(GString) output = g_string_new_len((const char *)data, (gssize)size);
    for (size_t i = 0; i < G_N_ELEMENTS(symbols); i++) {
        g_autoptr(Rehearsal) rehearsal = rehearsal_new(framework_by_symbol(NULL, symbols[i])->verdict_line);
        for (size_t k = 0; k < G_N_ELEMENTS(names); k++) {
            g_ptr_array_add(rehearsal->names, g_strdup(names[k]));
        }
        rehearsal_conclude(rehearsal, output, true);
        g_assert(rehearsal->outcomes->len == G_N_ELEMENTS(names));
    }
    return 0;
}
