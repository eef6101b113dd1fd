/* Any bytes parse in any language, and every question about the tree has an answer. The first byte picks the
 * language. */
#include "mutate/combined.h"
#include "source/java/package.h"
#include "source/syntax/outline.h"
#include "support.h"

enum { LINES_MUTATED = 12 };

static void mutate_line(const SyntaxTree *tree, uint32_t line) {
    g_autoptr(GArray) mutations = mutations_of_line(tree, line, NULL);
    g_autoptr(GArray) combinable = g_array_new(false, false, sizeof(CombinedMutant));
    for (guint i = 0; i < mutations->len; i++) {
        const Mutation *mutation = &g_array_index(mutations, Mutation, i);
        g_assert(mutation->start <= mutation->end && mutation->end <= tree->length);
        g_string_free(mutation_diff(mutation, tree, "a"), true);
        if (mutation_can_combine(mutation, tree)) {
            g_array_append_val(combinable, ((CombinedMutant){mutation, i + 1}));
        }
    }
    if (combinable->len) {
        g_string_free(mutations_combine(tree, (CombinedMutant *)combinable->data, combinable->len), true);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static const char *const names[] = {".c", ".cc", ".go", ".java", ".js", ".py", ".rs", ".ts", ".tsx"};
    if (size == 0) {
        return 0;
    }
    g_autoptr(SyntaxTree) tree =
        syntax_parse(names[(data[0] & 15) % G_N_ELEMENTS(names)], (const char *)data + 1, size - 1);
    g_autofree char *text = g_strndup((const char *)data + 1, size - 1);
    g_free(package_declared_in(text));
    g_array_unref(syntax_tests(tree));
    g_ptr_array_unref(node_tokens(tree->root));
    g_assert(node_same_code(tree->root, tree->root, 0));
    for (uint32_t line = 1; line <= LINES_MUTATED; line++) {
        g_free(definition_qualified_name(syntax_at_line(tree, line, TAG_FUNCTION)));
        mutate_line(tree, line);
    }
    return 0;
}
