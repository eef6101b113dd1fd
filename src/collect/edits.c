/* The edited lines are parsed by themselves, which costs far less than two whole files for each commit. They
 * seldom make a valid program, but the parser recovers, and its tokens are all that is compared. */
#include "collect/edits.h"

#include <string.h>

#include "source/syntax/outline.h"

static int bracket_step(const SyntaxNode *token) {
    bool is_sign = token->end - token->start == 1;
    return is_sign && strchr("([{", *token->text) ? 1 : is_sign && strchr(")]}", *token->text) ? -1 : 0;
}

static char *indentation(const SyntaxTree *tree, const SyntaxNode *token) {
    const char *start = token->text;
    while (start > tree->text && start[-1] != '\n') {
        start--;
    }
    return g_strndup(start, (size_t)(token->text - start));
}

GPtrArray *edit_tokens(const char *path, const Lines *lines, Span span) {
    size_t length;
    const char *text = lines_text(lines, span, &length);
    g_autoptr(SyntaxTree) tree = syntax_parse(path, text, length);
    if (!tree) {
        return NULL;
    }
    g_autoptr(GPtrArray) nodes = node_tokens(tree->root);
    GPtrArray *tokens = g_ptr_array_new_with_free_func(g_free);
    uint32_t line = 0;
    int depth = 0;
    for (guint i = 0; i < nodes->len; i++) {
        const SyntaxNode *token = nodes->pdata[i];
        if (tree->language == SYNTAX_PYTHON && token->line > line && depth <= 0) {
            g_ptr_array_add(tokens, indentation(tree, token));
        }
        g_ptr_array_add(tokens, g_strchomp(node_text(token)));
        line = token->last_line;
        depth += bracket_step(token);
    }
    return tokens;
}

bool edit_is_layout(const char *path, const Lines *before, const Lines *after, Edit edit) {
    g_autoptr(GPtrArray) old = edit_tokens(path, before, edit.before);
    g_autoptr(GPtrArray) new = old ? edit_tokens(path, after, edit.after) : NULL;
    bool is_same = new && old->len == new->len;
    for (guint i = 0; is_same && i < old->len; i++) {
        is_same = g_str_equal(old->pdata[i], new->pdata[i]);
    }
    return is_same;
}
