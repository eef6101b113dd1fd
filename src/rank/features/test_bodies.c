/* A test's body is looked up by its line where the runner recorded one, and else by its title.
 *
 * Imported coverage says nothing of a test's file. The names of pytest, unittest and JUnit spell it out. For
 * other names, the project's test files are searched for the title. */
#include "rank/features/test_bodies.h"

#include <string.h>

#include "source/syntax/outline.h"
#include "spectrum/test_name.h"

/* Parsing one huge file of tests would take longer than the rest of the diagnosis. */
enum { MOST_BYTES_PARSED = 256 << 10 };

static const SyntaxNode *find_in(Sources *sources, const char *file, const Test *test, const char *title) {
    const SourceText *text = sources_file(sources, file);
    const SyntaxTree *tree = text && text->size <= MOST_BYTES_PARSED ? sources_tree(sources, file) : NULL;
    if (!tree) {
        return NULL;
    }
    g_autoptr(GArray) defined = syntax_tests(tree);
    const SyntaxNode *best = NULL;
    for (guint i = 0; i < defined->len; i++) {
        const SyntaxTest *candidate = &g_array_index(defined, SyntaxTest, i);
        bool is_at_line =
            test->line && candidate->line <= test->line && test->line <= candidate->body->last_line;
        bool has_title = g_str_equal(candidate->title, title) ||
                         (strchr(candidate->title, ' ') && g_str_has_suffix(test->name, candidate->title));
        if (is_at_line ||
            (has_title && (!best || (candidate->suite && strstr(test->name, candidate->suite))))) {
            best = candidate->body;
        }
    }
    return best;
}

const SyntaxNode *test_body(const Test *test, Sources *sources, char **path) {
    g_autofree char *title = test_name_title(test->name);
    g_autofree char *spelt = test->file ? NULL : test_name_file(test->name);
    const char *file = test->file ? test->file : spelt;
    file = *title && !sources_file(sources, file) ? sources_test_file_with(sources, title) : file;
    if (path) {
        *path = g_strdup(file);
    }
    return find_in(sources, file, test, title);
}
