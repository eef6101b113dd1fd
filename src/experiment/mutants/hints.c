/* A message is searched with patterns, and a test's body is read from its tree. What is nearest to the
 * failure comes first. */
#include "experiment/mutants/hints.h"

#include <string.h>

#include "experiment/mutants/failure_text.h"
#include "rank/features/test_bodies.h"
#include "source/syntax/outline.h"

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

/* A text that the test matches against an exception's message, without the escapes of a pattern. */
static void add_message(GPtrArray *list, const SyntaxNode *string) {
    const SyntaxNode *call = node_enclosing(string, TAG_CALL);
    g_autofree char *code = call ? node_text(call) : g_strdup("");
    if (!g_regex_match_simple("^[^\"']*([Rr]aises|[Tt]hrow|Message)|getMessage", code, G_REGEX_RAW, 0)) {
        return;
    }
    g_autofree char *text = node_text(string);
    g_autoptr(GRegex) syntax =
        g_regex_new("^\\w*[\"']+\\^?|\\$?[\"']+$|\\\\+(?=\\W)|\\.[*+]", G_REGEX_RAW, 0, NULL);
    char *plain = g_regex_replace_literal(syntax, text, -1, 0, "", 0, NULL);
    add_new(list, g_strdelimit(plain, "\"", '\''));
}

static void read_code(const MutationHints *self, const SyntaxNode *code) {
    for (const SyntaxNode *node = code; node_contains(code, node); node++) {
        size_t length = node->end - node->start;
        if (node_has(node, TAG_STRING)) {
            add_message(self->messages, node);
            add_matches(self->texts, "^[\"']([^\"'\\n]*)[\"']$", node->text,
                        length <= LONGEST_INPUT ? length : 0);
        } else if (node->size == 1 && node->is_named && !node->is_extra && g_ascii_isupper(*node->text) &&
                   !node_enclosing(node, TAG_STRING)) {
            add_matches(self->exceptions, EXCEPTION_NAME, node->text, length);
        }
    }
}

static void read_message(const MutationHints *self, const char *message) {
    size_t length = strnlen(message, MESSAGE_BYTES_READ);
    g_auto(GStrv) sides = compared_texts(message);
    for (int i = 0; sides && i < 2; i++) {
        if (!strchr("\"'", *sides[i])) {
            add_new(self->texts, g_strndup(sides[i], strcspn(sides[i], "\n")));
        }
        g_autoptr(GPtrArray) words = g_ptr_array_new_with_free_func(g_free);
        add_matches(words, "\\b([a-z_]\\w{2,})(?==|':)", sides[i], strlen(sides[i]));
        for (guint k = 0; k < words->len; k++) {
            if (!strstr(sides[!i], words->pdata[k])) {
                add_new(self->names, g_strdup(words->pdata[k]));
            }
        }
    }
    add_matches(self->texts, "(?|(?<!\\w)[bu]?'([^'\\n]*)'|\"([^\"\\n]*)\"|: ?<([^<>\\n]*)>)", message,
                length);
    add_matches(self->numbers, "(?<![\\w.:])(-?\\d+(?:\\.\\d+)?)(?![\\w:])", message, length);
    add_matches(self->exceptions, "(?|(?!Assertion|Recursion)" EXCEPTION_NAME "|^(\\w+\\.error):)", message,
                length);
    add_matches(self->names, "(?:attribute|KeyError:|argument:?) '(\\w+)'", message, length);
}

static GPtrArray *new_list(void) {
    return g_ptr_array_new_with_free_func(g_free);
}

MutationHints hints_gather(const Evidence *evidence, uint32_t element, const GArray *tests) {
    MutationHints self = {new_list(), new_list(), new_list(), new_list(), new_list(), new_list()};
    for (guint i = 0; i < tests->len; i++) {
        const Test *test = &evidence->spectrum->tests[g_array_index(tests, uint32_t, i)];
        const SyntaxNode *failed = failed_statement(test, evidence->sources);
        read_message(&self, test->message ? test->message : "");
        for (const SyntaxNode *node = failed; node_contains(failed, node); node++) {
            if (node_has(node, TAG_MEMBER) && !node_has(node, TAG_CALLEE)) {
                add_new(self.names, node_text(node));
            }
        }
        /* What the test expects of a statement may stand in a `with` or a `try` around it. */
        read_code(&self, failed);
        read_code(&self, node_enclosing(failed, TAG_STATEMENT));
        read_code(&self, test_body(test, evidence->sources, NULL));
    }
    add_conditions(self.conditions, evidence, &evidence->spectrum->elements[element], tests);
    return self;
}

void hints_clear(MutationHints *self) {
    GPtrArray *lists[] = {self->conditions, self->texts,    self->numbers,
                          self->exceptions, self->messages, self->names};
    for (size_t i = 0; i < G_N_ELEMENTS(lists); i++) {
        g_ptr_array_unref(lists[i]);
    }
}
