/* What C and C++ tests print: verdicts, complaints and colour codes. */
#include <string.h>

#include "runners/native/cases/output.h"
#include "support.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    g_autofree char *text = output_plain((const char *)data, size);
    g_assert(!strpbrk(text, "\033\r"));
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    for (char **line = lines; *line; line++) {
        VerdictLine said = output_verdict(*line);
        g_assert((said.style == STYLE_NONE) == (said.name == NULL));
        g_free(said.name);
    }
    g_array_unref(output_late_verdicts(text));
    g_free(output_message(text));
    return 0;
}
