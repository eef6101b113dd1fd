/* A message is prose in any framework's words, so it is searched with patterns. A test's body is read from
 * its tree. */
#include "experiment/mutants/hints.h"

#include <string.h>

#include "rank/features/test_bodies.h"

/* What was expected and what came stand at the start of a message. The rest is mostly a stack trace. */
enum { MESSAGE_BYTES_READ = 600 };

#define EXCEPTION_NAME "\\b([A-Z]\\w*(?:Error|Exception|Iteration))\\b"

static void add_new(GPtrArray *list, char *text) {
    if (g_utf8_validate(text, -1, NULL) && !g_ptr_array_find_with_equal_func(list, text, g_str_equal, NULL)) {
        g_ptr_array_add(list, text);
    } else {
        g_free(text);
    }
}

static void add_matches(GPtrArray *list, const char *pattern, const char *text, size_t length) {
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    for (g_regex_match_full(regex, text, (gssize)length, 0, 0, &match, NULL); g_match_info_matches(match);
         g_match_info_next(match, NULL)) {
        add_new(list, g_match_info_fetch(match, 1));
    }
}

MutationHints hints_gather(const Evidence *evidence, uint32_t element G_GNUC_UNUSED, const GArray *tests) {
    GPtrArray *conditions = g_ptr_array_new_with_free_func(g_free);
    GPtrArray *texts = g_ptr_array_new_with_free_func(g_free);
    GPtrArray *numbers = g_ptr_array_new_with_free_func(g_free);
    GPtrArray *exceptions = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < tests->len; i++) {
        const Test *test = &evidence->spectrum->tests[g_array_index(tests, uint32_t, i)];
        const char *message = test->message ? test->message : "";
        size_t length = strnlen(message, MESSAGE_BYTES_READ);
        add_matches(texts, "(?|(?<!\\w)[bu]?'([^'\\n]*)'|\"([^\"\\n]*)\"|: ?<([^<>\\n]*)>)", message, length);
        add_matches(numbers, "(?<![\\w.:])(-?\\d+(?:\\.\\d+)?)(?![\\w:])", message, length);
        add_matches(exceptions, "(?!Assertion)" EXCEPTION_NAME, message, length);
        const SyntaxNode *body = test_body(test, evidence->sources, NULL);
        for (const SyntaxNode *node = body; node_contains(body, node); node++) {
            if (node->size == 1 && node->is_named && !node->is_extra && g_ascii_isupper(*node->text) &&
                !node_enclosing(node, TAG_STRING)) {
                add_matches(exceptions, EXCEPTION_NAME, node->text, node->end - node->start);
            }
        }
    }
    return (MutationHints){conditions, texts, numbers, exceptions};
}

void hints_clear(MutationHints *self) {
    g_ptr_array_unref((GPtrArray *)self->conditions);
    g_ptr_array_unref((GPtrArray *)self->texts);
    g_ptr_array_unref((GPtrArray *)self->numbers);
    g_ptr_array_unref((GPtrArray *)self->exceptions);
}
