/* Any bytes as a Go file, as the last words of a process, and as a test's name. */
#include <stdlib.h>
#include <string.h>

#include "runners/go/instrument.h"
#include "runners/go/last_words.h"
#include "runners/go/names.h"
#include "support.h"

static unsigned count_lines(const char *text, size_t size) {
    unsigned count = 0;
    for (size_t i = 0; i < size; i++) {
        count += text[i] == '\n';
    }
    return count;
}

/* Whatever the file, only the declarations at the end add lines. */
static void instrument(const char *text, size_t size, bool is_test) {
    g_autoptr(SyntaxTree) tree = syntax_parse("a.go", text, size);
    if (tree && !tree->error_line) {
        g_autoptr(GArray) marks = g_array_new(false, false, sizeof(GoMark));
        g_autoptr(GString) result = go_instrument(tree, "k", is_test, false, marks);
        enum { ADDED_LINES = 5 };
        if (count_lines(result->str, result->len) != count_lines(text, size) + ADDED_LINES) {
            abort();
        }
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    instrument((const char *)data, size, false);
    instrument((const char *)data, size, true);
    g_autofree char *text = g_strndup(size ? (const char *)data : "", size);
    g_autoptr(TestRecord) record = test_record_new("");
    go_read_last_words(text, record);
    g_free(go_name_package(text));
    g_free(go_name_top_level(text));
    g_free(go_name_function(text));
    return 0;
}
