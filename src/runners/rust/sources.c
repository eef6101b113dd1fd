/* The compiler also gives code to signatures, closing braces and attributes, where no bug can be; and none to
 * a constant, which is credited to the tests that run a line that names it. */
#include "runners/rust/sources.h"

#include <stdlib.h>

#include "base/files.h"
#include "base/walk.h"
#include "source/syntax/outline.h"

typedef struct {
    uint32_t id;          /* HIT_IGNORED unless it is ranked */
    const char *function; /* interned, or NULL */
} SourceLine;

struct RustSources {
    const RunJob *job;
    GHashTable *files;     /* by path: an array of SourceLine by number */
    GHashTable *constants; /* by name, as a quark: the ids of its lines */
    GHashTable *mentions;  /* by the id of a line: the names in capitals on it, as quarks */
    bool has_all_constants;
};

RustSources *rust_sources_new(const RunJob *job) {
    RustSources *self = g_new(RustSources, 1);
    *self = (RustSources){
        job, g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_array_unref),
        g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref),
        g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref)};
    return self;
}

void rust_sources_free(RustSources *self) {
    g_hash_table_unref(self->files);
    g_hash_table_unref(self->constants);
    g_hash_table_unref(self->mentions);
    g_free(self);
}

static void add_to_list(GHashTable *lists, uint32_t key, uint32_t value) {
    GArray *list = g_hash_table_lookup(lists, GUINT_TO_POINTER(key));
    if (!list) {
        list = g_array_new(false, false, sizeof(uint32_t));
        g_hash_table_insert(lists, GUINT_TO_POINTER(key), list);
    }
    g_array_append_vals(list, &value, !list->len || g_array_index(list, uint32_t, list->len - 1) != value);
}

/* `#[test]`, `#[tokio::test]`, `#[cfg(test)]`, `#[cfg(all(test, unix))]` and the like. */
static bool is_test_attribute(const SyntaxNode *item) {
    const SyntaxNode *attribute = node_child_of_kind(item, "attribute");
    if (!attribute) {
        return false;
    }
    const SyntaxNode *name = node_child(attribute, 0);
    const SyntaxNode *condition = node_spells(name, "cfg") ? node_child(node_next(name), 0) : NULL;
    if (node_spells(condition, "all")) {
        for (condition = node_child(node_next(condition), 0); condition && !node_spells(condition, "test");) {
            condition = node_next(condition);
        }
    }
    return node_has(name, TAG_TEST) || node_spells(name, "bench") || node_spells(condition, "test");
}

/* The end of the nodes that an attribute for tests applies to, or the node itself if it is no such attribute.
 */
static const SyntaxNode *end_of_test_code(const SyntaxNode *node) {
    if (!g_str_has_suffix(node->kind, "attribute_item") || !is_test_attribute(node)) {
        return node;
    }
    const SyntaxNode *item = node_is(node, "inner_attribute_item") ? node_parent(node) : node;
    while (node_is(item, "attribute_item") && node_next(item)) {
        item = node_next(item);
    }
    return item + item->size;
}

static bool declares_for_tests(const char *path, const char *module) {
    g_autoptr(SyntaxTree) tree = syntax_parse_file(path);
    for (const SyntaxNode *item = tree ? node_child(tree->root, 0) : NULL; item; item = node_next(item)) {
        for (const SyntaxNode *node = item, *end = end_of_test_code(item); node < end; node += node->size) {
            if (node_is(node, "mod_item") && node_spells(node_field(node, "name"), module)) {
                return true;
            }
        }
    }
    return false;
}

/* Tells whether a module above the file declares it, or a module between, with `#[cfg(test)] mod name;`. */
static bool is_test_module(const RustSources *self, const char *file) {
    g_autofree char *module = g_strdup(file);
    *(g_str_has_suffix(module, "/mod.rs") ? strrchr(module, '/') : strrchr(module, '.')) = '\0';
    for (char *slash; path_below(module, self->job->options->root) && (slash = strrchr(module, '/'));) {
        *slash = '\0';
        static const char *const parents[] = {".rs", "/mod.rs", "/lib.rs", "/main.rs"};
        for (size_t i = 0; i < G_N_ELEMENTS(parents); i++) {
            g_autofree char *parent = g_strconcat(module, parents[i], NULL);
            g_autofree char *text = NULL;
            g_autofree char *hint = g_strdup_printf("test(.*\\n){0,3}.*mod %s;", slash + 1);
            if (g_file_get_contents(parent, &text, NULL, NULL) &&
                g_regex_match_simple(hint, text, G_REGEX_RAW, 0) && declares_for_tests(parent, slash + 1)) {
                return true;
            }
        }
    }
    return false;
}

/* A name, a literal or a jump. */
static bool is_code(const SyntaxNode *node) {
    return (node->is_named && node->size == 1) ||
           node_has(node, TAG_STRING | TAG_BOOLEAN | TAG_RETURN | TAG_JUMP);
}

static void declare_token(RustSources *self, const char *path, const SyntaxNode *token, SourceLine *line) {
    const SyntaxNode *holder = token;
    while (holder && !node_has(holder, TAG_BODY) && !node_is(holder, "token_tree") &&
           !node_is(holder, "const_item") && !node_is(holder, "static_item")) {
        holder = node_parent(holder);
    }
    if (!holder) {
        return;
    }
    line->id = line->id == HIT_IGNORED ? catalog_line(self->job->catalog, path, token->line, line->function)
                                       : line->id;
    g_autofree char *name =
        node_is(token, "identifier") && g_ascii_isupper(token->text[0]) ? node_text(token) : NULL;
    if (name) {
        add_to_list(self->mentions, line->id, g_quark_from_string(name));
    }
    holder = node_is(holder, "token_tree") ? node_enclosing(holder, TAG_DECLARATION) : holder;
    if (node_is(holder, "const_item") || node_is(holder, "static_item")) {
        g_autofree char *constant = node_text(node_field(holder, "name"));
        add_to_list(self->constants, g_quark_from_string(constant), line->id);
    }
}

static void name_lines(GArray *lines, const SyntaxNode *definition) {
    g_autofree char *name = node_has(definition, TAG_FUNCTION) ? definition_qualified_name(definition)
                                                               : node_text(node_field(definition, "name"));
    g_auto(GStrv) parts = g_strsplit(name ? name : "", ".", -1);
    g_autofree char *path = name ? g_strjoinv("::", parts) : NULL;
    const char *kept = g_intern_string(path);
    for (uint32_t line = definition->line; kept && line <= definition->last_line; line++) {
        g_array_index(lines, SourceLine, line).function = kept;
    }
}

static GArray *read_file(RustSources *self, const char *path) {
    GArray *lines = g_array_new(false, false, sizeof(SourceLine));
    g_autofree char *file = g_canonicalize_filename(path, self->job->options->root);
    g_autoptr(SyntaxTree) tree = g_str_has_suffix(file, ".rs") ? syntax_parse_file(file) : NULL;
    if (!tree) {
        return lines;
    }
    if (is_test_module(self, file)) {
        catalog_mark_test_code(self->job->catalog, path);
    }
    while (lines->len <= tree->root->last_line) {
        g_array_append_vals(lines, &(SourceLine){HIT_IGNORED}, 1);
    }
    const SyntaxNode *test_end = tree->root;
    for (const SyntaxNode *node = tree->root; node_contains(tree->root, node);) {
        test_end = node < test_end ? test_end : end_of_test_code(node);
        if (node_has(node, TAG_FUNCTION) || node_is(node, "macro_definition")) {
            name_lines(lines, node);
        }
        bool is_passed_over =
            node->is_extra || g_str_has_suffix(node->kind, "attribute_item") || node_has(node, TAG_IMPORT);
        if (!is_passed_over && node >= test_end && is_code(node)) {
            declare_token(self, path, node, &g_array_index(lines, SourceLine, node->line));
        }
        node += is_passed_over ? node->size : 1;
    }
    return lines;
}

static SourceLine line_at(RustSources *self, const char *path, uint32_t number) {
    const CatalogFile *file = catalog_find(self->job->catalog, path);
    GArray *lines = file ? g_hash_table_lookup(self->files, file->path) : NULL;
    if (file && !lines) {
        lines = read_file(self, file->path);
        g_hash_table_insert(self->files, g_strdup(file->path), lines);
    }
    return lines && number < lines->len ? g_array_index(lines, SourceLine, number)
                                        : (SourceLine){HIT_IGNORED};
}

void rust_sources_add_hits(RustSources *self, const char *path, const char *counts, TestRecord *record) {
    line_at(self, path, 0);
    const CatalogFile *file = catalog_find(self->job->catalog, path);
    const GArray *lines = file ? g_hash_table_lookup(self->files, file->path) : NULL;
    for (char *end; lines && *counts; counts = end + strspn(end, " ")) {
        unsigned long number = strtoul(counts, &end, 10);
        if (*end != ':' || number >= lines->len) {
            return;
        }
        test_record_add_line(record, g_array_index(lines, SourceLine, number).id,
                             strtoull(end + 1, &end, 10));
    }
}

/* A file that holds only constants never runs, so it has to be looked for. */
static WalkStep read_constants(const char *path, const struct stat *file, void *data) {
    const char *name = strrchr(path, '/') + 1;
    if (S_ISDIR(file->st_mode)) {
        return name[0] == '.' || folder_holds(path, "CACHEDIR.TAG") || role_of_folder(name) != ROLE_SOURCE
                   ? WALK_PAST
                   : WALK_ON;
    }
    g_autofree char *text = NULL;
    if (g_str_has_suffix(name, ".rs") && g_file_get_contents(path, &text, NULL, NULL) &&
        g_regex_match_simple("^\\s*pub\\S* (const|static) [A-Z]", text, G_REGEX_RAW | G_REGEX_MULTILINE, 0)) {
        line_at(data, path, 0);
    }
    return WALK_ON;
}

void rust_sources_complete(RustSources *self, TestRecord *record) {
    if (!self->has_all_constants) {
        self->has_all_constants = walk_tree(self->job->options->root, read_constants, self);
    }
    g_autoptr(GHashTable) credited = g_hash_table_new(NULL, NULL);
    for (unsigned i = 0; i < record->lines->len; i++) {
        const GArray *names =
            g_hash_table_lookup(self->mentions, GUINT_TO_POINTER(g_array_index(record->lines, Hit, i).id));
        for (unsigned k = 0; names && k < names->len; k++) {
            void *name = GUINT_TO_POINTER(g_array_index(names, uint32_t, k));
            const GArray *ids = g_hash_table_lookup(self->constants, name);
            for (unsigned n = ids && g_hash_table_add(credited, name) ? ids->len : 0; n > 0; n--) {
                test_record_add_line(record, g_array_index(ids, uint32_t, n - 1), 1);
            }
        }
    }
    for (unsigned i = 0; i < record->frames->len; i++) {
        TestFrame *frame = record->frames->pdata[i];
        g_free(frame->function);
        frame->function = g_strdup(line_at(self, frame->path, frame->line).function);
    }
    /* `#[test]` calls its function from a closure on the function's first line. */
    unsigned count = record->frames->len;
    if (count > 1 && ((TestFrame *)record->frames->pdata[count - 1])->line == record->line) {
        g_ptr_array_set_size(record->frames, (int)count - 1);
    }
}
