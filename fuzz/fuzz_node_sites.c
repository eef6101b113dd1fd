/* Puts counters into TypeScript. No line may move. */
#include "runners/node/rewrite.h"
#include "support.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    enum { ADDED_LINES = 4 }; /* the counter's own function */
    g_autoptr(SyntaxTree) tree = syntax_parse("a.tsx", size ? (const char *)data : "", size);
    if (!tree || tree->error_line || memchr(tree->text, '\0', size)) {
        return 0;
    }
    g_autoptr(GArray) sites = sites_find(tree);
    g_autoptr(GString) text = text_with_counters(tree, sites, "a.tsx");
    g_autoptr(GString) before = g_string_new(tree->text);
    g_autoptr(GString) after = g_string_new(text->str);
    g_assert(g_string_replace(after, "\n", " ", 0) == g_string_replace(before, "\n", " ", 0) + ADDED_LINES);
    return 0;
}
