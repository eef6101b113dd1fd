/* Test names and parameter values, a test to a line, through derivation to the findings. */
#include "rules/findings.h"
#include "support.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    g_autofree char *text = g_strndup((const char *)data, size);
    g_auto(GStrv) lines = g_strsplit(text, "\n", 24);
    g_autoptr(Spectrum) spectrum = spectrum_new("fuzz");
    for (size_t i = 0; lines[i]; i++) {
        g_auto(GStrv) fields = g_strsplit(lines[i], "\t", 3);
        bool has_parameter = g_strv_length(fields) == 3;
        Parameter parameter = has_parameter ? (Parameter){fields[1], fields[2]} : (Parameter){0};
        spectrum_add_test(spectrum, &(Test){.name = fields[0] ? fields[0] : "",
                                            .outcome = *lines[i] == 'F' ? OUTCOME_FAIL : OUTCOME_PASS,
                                            .parameters = &parameter,
                                            .parameter_count = has_parameter});
    }
    g_autoptr(Attributes) attributes = attributes_gather(spectrum, &(AttributeSources){0}, NULL, NULL);
    g_assert(attributes != NULL);
    findings_free(findings_new(spectrum, attributes, (FindingOptions){RULE_DEFAULTS, 2}));
    return 0;
}
