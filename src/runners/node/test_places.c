/* A test is a call with a text and a function among its arguments. The text may be a template, as in
 * `test.each`, so each is turned into a pattern. Among the calls that fit a title, the one whose surrounding
 * calls have most of the full title wins. */
#include "runners/node/test_places.h"

enum { KEPT_FILES = 32 }; /* more than run at once */

typedef struct {
    const SyntaxNode *call;
    char *title; /* with * for what is filled in */
} Declaration;

typedef struct {
    SyntaxTree *tree;
    GArray *declarations;
} TestFile;

struct TestPlaces {
    const char *root;
    GHashTable *files;
    GRegex *placeholder, *escape;
};

static void clear_declaration(void *declaration) {
    g_free(((Declaration *)declaration)->title);
}

static void free_file(void *data) {
    TestFile *file = data;
    g_clear_pointer(&file->tree, syntax_tree_free);
    g_array_unref(file->declarations);
    g_free(file);
}

TestPlaces *test_places_new(const char *root) {
    TestPlaces *self = g_new(TestPlaces, 1);
    *self = (TestPlaces){
        root, g_hash_table_new_full(g_str_hash, g_str_equal, g_free, free_file),
        g_regex_new("\\$\\{.*?\\}+|\\$[\\w.#]+|%[a-zA-Z#$%]|\\\\[a-z]\\w{0,4}", G_REGEX_RAW, 0, NULL),
        g_regex_new("\\\\(.)", G_REGEX_RAW, 0, NULL)};
    return self;
}

void test_places_free(TestPlaces *self) {
    g_hash_table_unref(self->files);
    g_regex_unref(self->placeholder);
    g_regex_unref(self->escape);
    g_free(self);
}

static char *title_pattern(const TestPlaces *self, const SyntaxNode *call) {
    const SyntaxNode *title =
        node_is(call, "call_expression") ? node_child(node_field(call, "arguments"), 0) : NULL;
    const SyntaxNode *task = node_next(title);
    task = node_is(task, "object") ? node_next(task) : task;
    if (!task || !(node_has(task, TAG_FUNCTION) || node_spells(node_field(call, "function"), "it") ||
                   node_spells(node_field(call, "function"), "test"))) {
        return NULL;
    }
    if (!node_has(title, TAG_STRING) || title->end - title->start < 2) {
        return g_strdup("*");
    }
    g_autofree char *starred = g_regex_replace_literal(self->placeholder, title->text + 1,
                                                       title->end - title->start - 2, 0, "*", 0, NULL);
    return g_regex_replace(self->escape, starred, -1, 0, "\\1", 0, NULL);
}

static const TestFile *file_at(TestPlaces *self, const char *path) {
    TestFile *file = g_hash_table_lookup(self->files, path);
    if (file) {
        return file;
    }
    if (g_hash_table_size(self->files) == KEPT_FILES) {
        g_hash_table_remove_all(self->files);
    }
    g_autofree char *absolute = g_canonicalize_filename(path, self->root);
    file = g_new(TestFile, 1);
    *file = (TestFile){syntax_parse_file(absolute), g_array_new(false, false, sizeof(Declaration))};
    g_array_set_clear_func(file->declarations, clear_declaration);
    g_hash_table_insert(self->files, g_strdup(path), file);
    for (uint32_t i = 0; file->tree && i < file->tree->root->size; i++) {
        Declaration declaration = {file->tree->root + i, title_pattern(self, file->tree->root + i)};
        g_array_append_vals(file->declarations, &declaration, declaration.title != NULL);
    }
    return file;
}

/* The declarations around one come before it in the list. */
static size_t fit_of(const Declaration *declarations, unsigned index, const char *full_title) {
    size_t fit = 1 + 2 * strcspn(declarations[index].title, "*");
    for (unsigned i = 0; i < index; i++) {
        if (node_contains(declarations[i].call, declarations[index].call) &&
            strstr(full_title, declarations[i].title)) {
            fit += strlen(declarations[i].title);
        }
    }
    return fit;
}

const SyntaxNode *test_places_find(TestPlaces *self, const char *path, const char *title,
                                   const char *full_title) {
    const GArray *list = file_at(self, path)->declarations;
    const Declaration *declarations = (Declaration *)list->data;
    const SyntaxNode *best = NULL;
    size_t best_fit = 0;
    for (unsigned i = 0; i < list->len; i++) {
        const char *pattern = declarations[i].title;
        bool matches =
            strchr(pattern, '*') ? g_pattern_match_simple(pattern, title) : g_str_equal(pattern, title);
        size_t fit = matches ? fit_of(declarations, i, full_title) : 0;
        if (fit > best_fit) {
            best = declarations[i].call;
            best_fit = fit;
        }
    }
    return best;
}
