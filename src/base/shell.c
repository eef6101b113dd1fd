/* Quotes only where it must, unlike g_shell_quote. */
#include "base/shell.h"

#include <stdbool.h>
#include <string.h>

void shell_append(GString *line, const char *word) {
    bool is_plain = *word && !word[strspn(word, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_./:=,+-")];
    g_autofree char *quoted = is_plain ? NULL : g_shell_quote(word);
    g_string_append_printf(line, "%s%s", line->len ? " " : "", is_plain ? word : quoted);
}
