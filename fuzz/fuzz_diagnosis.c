/* The ranker, which reads statements, the names of tests and their bodies from whatever text it is given. */
#include <math.h>

#include "formats/tcm.h"
#include "rank/diagnosis.h"
#include "support.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    fuzz_next_file("t.py", "\n==\n", &data, &size);
    g_autoptr(Spectrum) spectrum = tcm_read(fuzz_file("run.tcm", data, size), NULL);
    if (!spectrum || spectrum->failed_count == 0) {
        return 0;
    }
    g_autofree Tally *tallies = tally_elements(spectrum);
    g_autoptr(Sources) sources = sources_new(fuzz_folder());
    g_autoptr(Attributes) attributes = attributes_gather(spectrum, &(AttributeSources){0}, NULL, NULL);
    Evidence evidence = {spectrum, tallies, sources, .attributes = attributes, .rules = RULE_DEFAULTS};
    Method method;
    if (!attributes || !method_find("auto", &method, NULL)) {
        return 0;
    }
    g_autoptr(Diagnosis) diagnosis = diagnosis_new(&evidence, &method, GRANULARITY_LINE, NULL);
    for (uint32_t i = 0; i < spectrum->element_count; i++) {
        g_assert(!isnan(diagnosis->scores[i]));
    }
    guint accounted_for = diagnosis->unexplained->len;
    for (guint i = 0; i < diagnosis->bugs->len; i++) {
        accounted_for += g_array_index(diagnosis->bugs, ProbableBug, i).tests->len;
    }
    g_assert(accounted_for == spectrum->failed_count);
    return 0;
}
