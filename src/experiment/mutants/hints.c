/* A message is prose in any framework's words, so it is searched with patterns. A test's body is read from
 * its tree. */
#include "experiment/mutants/hints.h"

#include <string.h>

#include "rank/features/test_bodies.h"

/* What was expected and what came stand at the start of a message. The rest is mostly a stack trace. */
enum { MESSAGE_BYTES_READ = 600 };

/* A longer text in a test is a document, and no word that the code should know. */
enum { LONGEST_INPUT = 24 };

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

static int compare_surprises(const void *left, const void *right) {
    const ValueCondition *a = left, *b = right;
    return (a->surprise < b->surprise) - (a->surprise > b->surprise);
}

/* Those found at the line come first, and then those found earlier in its function, which may still hold. */
static void add_conditions(GPtrArray *list, const Evidence *evidence, const Element *place,
                           const GArray *tests) {
    g_autoptr(GArray) found = observations_conditions(evidence->observations, evidence->spectrum, tests);
    g_array_sort(found, compare_surprises);
    for (int is_earlier = 0; is_earlier <= 1; is_earlier++) {
        for (guint i = 0; i < found->len; i++) {
            const ValueCondition *condition = &g_array_index(found, ValueCondition, i);
            bool is_near = is_earlier ? condition->line < place->line && place->line <= condition->last_line
                                      : condition->line == place->line;
            if (is_near && condition->expression && !condition->is_incidental &&
                g_str_equal(condition->file, place->file)) {
                add_new(list, g_strdup(condition->expression));
            }
        }
    }
}

MutationHints hints_gather(const Evidence *evidence, uint32_t element, const GArray *tests) {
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
            if (node_has(node, TAG_STRING) && node->end - node->start <= LONGEST_INPUT) {
                add_matches(texts, "^[\"']([^\"'\\n]*)[\"']$", node->text, node->end - node->start);
            } else if (node->size == 1 && node->is_named && !node->is_extra && g_ascii_isupper(*node->text) &&
                       !node_enclosing(node, TAG_STRING)) {
                add_matches(exceptions, EXCEPTION_NAME, node->text, node->end - node->start);
            }
        }
    }
    add_conditions(conditions, evidence, &evidence->spectrum->elements[element], tests);
    return (MutationHints){conditions, texts, numbers, exceptions};
}

void hints_clear(MutationHints *self) {
    g_ptr_array_unref((GPtrArray *)self->conditions);
    g_ptr_array_unref((GPtrArray *)self->texts);
    g_ptr_array_unref((GPtrArray *)self->numbers);
    g_ptr_array_unref((GPtrArray *)self->exceptions);
}
