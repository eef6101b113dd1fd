/* Go's cover profiles: a line per block of statements, "import/path/a.go:3.27,5.11 statements count". */
#include <string.h>

#include "base/input.h"
#include "formats/import/digits.h"
#include "formats/import/readers.h"

typedef struct {
    uint64_t first, first_column, last, last_column, count;
} Block;

static int compare_blocks(const void *left, const void *right) {
    const Block *a = left;
    const Block *b = right;
    return a->first != b->first ? (a->first > b->first) - (a->first < b->first)
                                : (a->first_column > b->first_column) - (a->first_column < b->first_column);
}

/* In "} else if x {" the brace ends one block and the condition is another: the line is the condition's. */
static bool ends_in_lone_brace(const Block *block, const Block *next) {
    return block->first < block->last && next->first == block->last &&
           next->first_column > block->last_column;
}

static void add_blocks(Coverage *coverage, GArray *blocks) {
    g_array_sort(blocks, compare_blocks);
    for (guint i = 0, next = 0; i < blocks->len; i++) {
        const Block *block = &g_array_index(blocks, Block, i);
        while (next < blocks->len && compare_blocks(&g_array_index(blocks, Block, next), block) <= 0) {
            next++;
        }
        bool cedes = next < blocks->len && ends_in_lone_brace(block, &g_array_index(blocks, Block, next));
        if (coverage_check_span(coverage, block->first, block->last)) {
            for (uint64_t line = block->first; line + cedes <= block->last; line++) {
                coverage_add_line(coverage, line, block->count);
            }
        }
    }
    g_array_set_size(blocks, 0);
}

static bool parse_block(const char *at, Block *block) {
    block->first = digits_read(&at, '.');
    block->first_column = digits_read(&at, ',');
    block->last = digits_read(&at, '.');
    block->last_column = digits_read(&at, ' ');
    digits_read(&at, ' ');
    block->count = digits_read(&at, '\0');
    return at && !*at;
}

/* What the import paths of the project's own files start with, or "". */
static char *module_prefix(const char *root) {
    g_autofree char *path = g_build_filename(root, "go.mod", NULL);
    g_autofree char *text = input_read_all(path, NULL, NULL);
    g_auto(GStrv) parts = g_regex_split_simple("^\\s*module\\s+\"?([^\\s\"]+)", text ? text : "",
                                               G_REGEX_MULTILINE | G_REGEX_RAW, 0);
    return g_strv_length(parts) > 1 ? g_strconcat(parts[1], "/", NULL) : g_strdup("");
}

/* Without a go.mod, as in a workspace of several modules, the longest ending that is a file of the project.
 */
static const char *own_path(const char *root, const char *prefix, const char *import_path) {
    if (*prefix) {
        return import_path + (g_str_has_prefix(import_path, prefix) ? strlen(prefix) : 0);
    }
    for (const char *slash = import_path; (slash = strchr(slash, '/')); slash++) {
        g_autofree char *path = g_build_filename(root, slash, NULL);
        if (g_file_test(path, G_FILE_TEST_IS_REGULAR)) {
            return slash + 1;
        }
    }
    return import_path;
}

bool go_profile_read(Coverage *coverage, const char *path, GError **error) {
    g_autoptr(Input) input = input_open(path, error);
    if (!input) {
        return false;
    }
    g_autofree char *prefix = module_prefix(coverage->root);
    g_autoptr(GArray) blocks = g_array_new(false, false, sizeof(Block));
    g_autoptr(GString) file = g_string_new(NULL);
    GError *problem = NULL;
    for (Line line; input_next_line(input, &line, &problem);) {
        if (!*g_strstrip(line.text) || g_str_has_prefix(line.text, "mode:")) {
            continue;
        }
        char *colon = strrchr(line.text, ':');
        Block block;
        if (!colon || !parse_block(colon + 1, &block)) {
            return fail_at(
                error, path, line.number,
                "a block should read FILE:LINE.COLUMN,LINE.COLUMN STATEMENTS COUNT; the profile is "
                "damaged or truncated, so write it again");
        }
        *colon = '\0';
        if (!g_str_equal(file->str, line.text)) {
            add_blocks(coverage, blocks);
            g_string_assign(file, line.text);
            coverage_select_file(coverage, own_path(coverage->root, prefix, file->str));
        }
        g_array_append_val(blocks, block);
    }
    add_blocks(coverage, blocks);
    if (problem) {
        g_propagate_error(error, problem);
    }
    return !problem;
}
