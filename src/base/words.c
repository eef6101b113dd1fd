/* Words a warning that names the first few of many things. */
#include "base/words.h"

enum { NAMES_SHOWN = 10 };

char *words_list_names(const GPtrArray *names, const char *noun, const char *remark) {
    GString *text = g_string_new(NULL);
    g_string_printf(text, "%u %s%s %s:", names->len, noun, plural(names->len), remark);
    for (guint i = 0; i < MIN(names->len, NAMES_SHOWN); i++) {
        g_string_append_printf(text, "\n  %.200s", (const char *)names->pdata[i]);
    }
    if (names->len > NAMES_SHOWN) {
        g_string_append_printf(text, "\n  and %u more", names->len - NAMES_SHOWN);
    }
    return g_string_free(text, FALSE);
}
