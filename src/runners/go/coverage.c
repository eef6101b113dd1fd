/* Besides its own line, a mark stands for the further lines of its statement, and for the package's constants
 * and variables that the statement reads: their values are settled before any test runs, and may hold the
 * bug. */
#include "runners/go/coverage.h"

#include <string.h>

#include "runners/go/instrument.h"
#include "source/syntax/outline.h"

/* A longer statement or declaration is a table of data, which counts by its first line alone. */
enum { MOST_LINES = 12 };

typedef struct {
    uint32_t branch; /* or HIT_IGNORED */
    GArray *lines;   /* their ids; NULL until it is first set */
} Meaning;

struct GoCoverage {
    const RunJob *job;
    const char *folder, *into;
    bool has_race_detector;
    GArray *files;
    GArray *owners;          /* by each word of marks, the index of its file */
    GArray *meanings;        /* by mark */
    GHashTable *definitions; /* from "FOLDER NAME" to a Definition */
};

typedef struct {
    const GoFile *file;
    const SyntaxNode *spec;
} Definition;

static void clear_file(void *data) {
    GoFile *file = data;
    g_free(file->path);
    g_free(file->key);
    g_free(file->stand_in);
    g_clear_pointer(&file->tree, syntax_tree_free);
    g_array_unref(file->marks);
}

static void clear_meaning(void *meaning) {
    g_clear_pointer(&((Meaning *)meaning)->lines, g_array_unref);
}

static bool instrument_file(unsigned index, unsigned worker G_GNUC_UNUSED, void *data, GError **error) {
    const GoCoverage *self = data;
    GoFile *file = &g_array_index(self->files, GoFile, index);
    g_autofree char *path = g_build_filename(self->folder, file->path, NULL);
    file->tree = syntax_parse_file(path);
    if (!file->tree || file->tree->error_line || !node_child_of_kind(file->tree->root, "package_clause")) {
        return true;
    }
    g_autoptr(GString) text =
        go_instrument(file->tree, file->key, file->is_test, self->has_race_detector, file->marks);
    g_autofree char *name = g_build_filename(self->into, file->path, NULL);
    return (file->stand_in = runner_install(self->job, name, text->str, text->len, error)) != NULL;
}

static char *definition_key(const GoFile *file, const SyntaxNode *name) {
    const char *slash = strrchr(file->path, '/');
    return g_strdup_printf("%.*s %.*s", slash ? (int)(slash - file->path) : 0, file->path,
                           (int)(name->end - name->start), name->text);
}

static void add_definitions(GoCoverage *self, const GoFile *file) {
    NODE_EACH_CHILD (declaration, file->tree->root) {
        for (const SyntaxNode *spec = declaration;
             node_has(declaration, TAG_DECLARATION) && spec < declaration + declaration->size; spec++) {
            if ((node_is(spec, "const_spec") || node_is(spec, "var_spec")) && node_field(spec, "value")) {
                g_hash_table_insert(self->definitions, definition_key(file, node_field(spec, "name")),
                                    g_memdup2(&(Definition){file, spec}, sizeof(Definition)));
                spec += spec->size - 1;
            }
        }
    }
}

GoCoverage *go_coverage_new(const RunJob *job, const char *folder, const GPtrArray *paths, const char *into,
                            bool has_race_detector, GError **error) {
    g_autoptr(GoCoverage) self = g_new(GoCoverage, 1);
    *self = (GoCoverage){job,
                         folder,
                         into,
                         has_race_detector,
                         g_array_new(false, false, sizeof(GoFile)),
                         g_array_new(false, false, sizeof(unsigned)),
                         g_array_new(false, true, sizeof(Meaning)),
                         g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free)};
    g_array_set_clear_func(self->files, clear_file);
    g_array_set_clear_func(self->meanings, clear_meaning);
    for (unsigned i = 0; i < paths->len; i++) {
        GoFile file = {g_strdup(paths->pdata[i]),
                       g_compute_checksum_for_string(G_CHECKSUM_MD5, paths->pdata[i], -1),
                       g_str_has_suffix(paths->pdata[i], "_test.go"),
                       .marks = g_array_new(false, false, sizeof(GoMark))};
        file.key[12] = '\0'; /* 48 bits tell a million files apart */
        g_array_append_val(self->files, file);
    }
    if (!runner_for_each(job, paths->len, instrument_file, self, error)) {
        return NULL;
    }
    for (unsigned i = 0; i < self->files->len; i++) {
        GoFile *file = &g_array_index(self->files, GoFile, i);
        file->start = self->meanings->len;
        file->end = file->start + go_marks_size(file->marks->len);
        g_array_set_size(self->meanings, file->end);
        while (self->owners->len < file->end / GO_MARKS_ALIGNMENT) {
            g_array_append_val(self->owners, i);
        }
        if (file->stand_in && !file->is_test) {
            add_definitions(self, file);
        }
    }
    return g_steal_pointer(&self);
}

void go_coverage_free(GoCoverage *self) {
    g_array_unref(self->files);
    g_array_unref(self->owners);
    g_array_unref(self->meanings);
    g_hash_table_unref(self->definitions);
    g_free(self);
}

const GArray *go_coverage_files(const GoCoverage *self) {
    return self->files;
}

/* "Function" or "Type.Method". A function literal goes by the declaration that holds it. */
static char *function_around(const SyntaxNode *node) {
    while (node_parent(node_parent(node))) {
        node = node_parent(node);
    }
    const SyntaxNode *name = node_field(node, "name"), *receiver = node_field(node, "receiver");
    for (const SyntaxNode *type = receiver; receiver && type < receiver + receiver->size; type++) {
        if (node_is(type, "type_identifier")) {
            return g_strdup_printf("%.*s.%.*s", (int)(type->end - type->start), type->text,
                                   (int)(name->end - name->start), name->text);
        }
    }
    return node_text(name);
}

static uint32_t declare_line(const GoCoverage *self, const GoFile *file, const SyntaxNode *node) {
    g_autofree char *function = function_around(node);
    return catalog_line(self->job->catalog, file->path, node->line, function);
}

/* Returns false if the line was there already. */
static bool add_line(GArray *lines, uint32_t id) {
    for (unsigned i = 0; i < lines->len; i++) {
        if (g_array_index(lines, uint32_t, i) == id) {
            return false;
        }
    }
    g_array_append_val(lines, id);
    return true;
}

/* The blocks within a statement have marks of their own. */
static void add_reach(const GoCoverage *self, const GoFile *file, const SyntaxNode *whole, GArray *lines) {
    if (!add_line(lines, declare_line(self, file, whole)) || file->is_test) {
        return;
    }
    for (const SyntaxNode *node = whole + 1; node < whole + whole->size; node++) {
        if (node_is(node, "block") || node_has(node, TAG_BLOCK | TAG_STATEMENT) ||
            g_str_has_suffix(node->kind, "_case")) {
            node += node->size - 1;
            continue;
        }
        bool is_value = node_has(node, TAG_VARIABLE | TAG_STRING | TAG_NUMBER | TAG_BOOLEAN | TAG_MEMBER);
        bool is_short = node_has(whole, TAG_BRANCH | TAG_LOOP) || whole->last_line - whole->line < MOST_LINES;
        if (is_value && is_short && node->line != whole->line) {
            add_line(lines, declare_line(self, file, node));
        }
        g_autofree char *key =
            node_has(node, TAG_VARIABLE) && node_has(node, TAG_READ) ? definition_key(file, node) : NULL;
        const Definition *definition = key ? g_hash_table_lookup(self->definitions, key) : NULL;
        if (definition) {
            add_reach(self, definition->file, definition->spec, lines);
        }
    }
}

static void declare_file(const GoCoverage *self, GoFile *file) {
    for (unsigned i = 0; i < file->marks->len; i++) {
        GoMark mark = g_array_index(file->marks, GoMark, i);
        uint32_t line = declare_line(self, file, mark.statement);
        g_array_index(self->meanings, Meaning, file->start + i).branch =
            mark.way == GO_NO_WAY ? HIT_IGNORED : catalog_branch(self->job->catalog, line, mark.way);
    }
    file->is_declared = true;
}

void go_coverage_credit(GoCoverage *self, unsigned mark, TestRecord *record) {
    GoFile *file = mark < self->meanings->len
                       ? &g_array_index(self->files, GoFile,
                                        g_array_index(self->owners, unsigned, mark / GO_MARKS_ALIGNMENT))
                       : NULL;
    if (!file || mark - file->start >= file->marks->len) {
        return;
    }
    if (!file->is_declared) {
        declare_file(self, file);
    }
    Meaning *meaning = &g_array_index(self->meanings, Meaning, mark);
    if (!meaning->lines) {
        meaning->lines = g_array_new(false, false, sizeof(uint32_t));
        GoMark own = g_array_index(file->marks, GoMark, mark - file->start);
        if (own.way == GO_NO_WAY) {
            add_reach(self, file, own.statement, meaning->lines);
        }
    }
    test_record_add_branch(record, meaning->branch, 1);
    for (unsigned i = 0; i < meaning->lines->len; i++) {
        test_record_add_line(record, g_array_index(meaning->lines, uint32_t, i), 1);
    }
}
