/* A message is prose in any framework's words, so it is searched with patterns. */
#include "experiment/mutants/failure_text.h"

#include <string.h>

#include "source/syntax/outline.h"

/* What was expected and what came stand at the start of a message. The rest is mostly a stack trace. */
enum { MESSAGE_BYTES_READ = 2000 };

const SyntaxNode *failed_statement(const Test *test, Sources *sources) {
    for (uint32_t i = 0; test->file && i < test->call_count; i++) {
        const SyntaxTree *tree =
            g_str_equal(test->calls[i].file, test->file) ? sources_tree(sources, test->file) : NULL;
        if (tree) {
            return syntax_at_line(tree, test->calls[i].line, TAG_STATEMENT);
        }
    }
    return NULL;
}

/* Python shortens long values in the first line, and then lists their differing lines after - and +. */
static char **listed_lines(const char *message) {
    GString *sides[2] = {g_string_new(NULL), g_string_new(NULL)};
    g_auto(GStrv) lines = g_strsplit(message, "\n", -1);
    for (char **line = lines; *line; line++) {
        const char *text = *line + strspn(*line, " ");
        if ((g_str_has_prefix(text, "- ") || g_str_has_prefix(text, "+ ")) &&
            !g_str_has_prefix(*line, " + ")) {
            GString *side = sides[*text == '+'];
            g_string_append_printf(side, "%s%s", side->len ? "\n" : "", text + 2);
        }
    }
    char *texts[] = {g_string_free(sides[0], false), g_string_free(sides[1], false), NULL};
    char **list = g_memdup2(texts, sizeof texts);
    return *list[0] || *list[1] ? list : (g_strfreev(list), NULL);
}

char **compared_texts(const char *message) {
    static const char pattern[] =
        "(?|(?s:expected: ?<(.*)> but was: ?<(.*)>)"
        "|expected \"(.*)\", got \"(.*)\""
        "|(?i:expected|regex)[ a-z]*: *(.*)\\n[^\\n:]*(?i:actual|input|but|received)[ a-z]*: *(.*)"
        "|\"(.*)\" does not match \"(.*)\""
        "|^(?:\\S*Error: )?(?:assert )?(.*) [=!]= (.*))";
    static GRegex *comparison;
    if (g_once_init_enter(&comparison)) {
        g_once_init_leave(&comparison, g_regex_new(pattern, G_REGEX_RAW, 0, NULL));
    }
    g_autofree char *start = g_strndup(message ? message : "", MESSAGE_BYTES_READ);
    char **listed = strstr(start, "but was:") ? NULL : listed_lines(start);
    g_autoptr(GMatchInfo) match = NULL;
    if (listed || !g_regex_match(comparison, start, 0, &match)) {
        return listed;
    }
    char *texts[] = {g_match_info_fetch(match, 1), g_match_info_fetch(match, 2), NULL};
    return g_memdup2(texts, sizeof texts);
}
