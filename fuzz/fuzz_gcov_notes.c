/* The .gcno reader, and the solver on whatever graphs it accepts, with counters and a stop from the same
 * bytes. */
#include "runners/native/gcov/flow.h"
#include "support.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    g_autoptr(GError) error = NULL;
    g_autoptr(GcovNotes) notes = gcov_notes_parse(data, size, "fuzz.gcno", &error);
    g_assert((notes == NULL) == (error != NULL));
    g_auto(GcovFlow) flow = {0};
    for (unsigned i = 0; notes && i < notes->functions->len; i++) {
        const GcovFunction *function = &g_array_index(notes->functions, GcovFunction, i);
        g_autofree uint64_t *counters = g_new(uint64_t, function->counter_count);
        g_autofree bool *passed = g_new(bool, function->counter_count);
        for (uint32_t k = 0; k < function->counter_count; k++) {
            counters[k] = (uint64_t)data[k % size] << data[(k + 8) % size] % 64;
            passed[k] = counters[k] % 2;
        }
        GcovLine last = function->line_count ? function->lines[function->line_count - 1] : (GcovLine){""};
        GcovStop stop = {last.file, last.line, last.line, data[8], data[9] % 2, passed};
        gcov_flow_solve(&flow, function, counters, (GcovStop[]){stop, stop}, data[10] % 3);
    }
    return 0;
}
