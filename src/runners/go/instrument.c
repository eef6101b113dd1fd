/* A mark is a store into the file's own array, `_faultline_KEY[3] = 1`. The array's declarations go after the
 * last line, and the import of the probe on the line of the package clause. */
#include "runners/go/instrument.h"

#include "source/syntax/outline.h"

typedef struct {
    const char *key;
    bool has_race_detector;
    GArray *marks, *edits;
    GHashTable *line_marks; /* from a line to 1 + its mark */
    GHashTable *ways;       /* from a line to the number of its ways out */
} Rewriter;

static void clear_edit(void *edit) {
    g_free(((GoEdit *)edit)->text);
}

GArray *go_edits_new(void) {
    GArray *edits = g_array_new(false, false, sizeof(GoEdit));
    g_array_set_clear_func(edits, clear_edit);
    return edits;
}

static int compare_edits(const void *one, const void *other) {
    uint32_t left = ((const GoEdit *)one)->offset, right = ((const GoEdit *)other)->offset;
    return (left > right) - (left < right);
}

GString *go_edits_apply(GArray *edits, const SyntaxTree *tree) {
    g_array_sort(edits, compare_edits);
    GString *text = g_string_sized_new(2 * (size_t)tree->length);
    uint32_t copied = 0;
    for (unsigned i = 0; i < edits->len; i++) {
        GoEdit edit = g_array_index(edits, GoEdit, i);
        g_string_append_len(text, tree->text + copied, edit.offset - copied);
        g_string_append(text, edit.text);
        copied = edit.offset + edit.removed;
    }
    return g_string_append_len(text, tree->text + copied, tree->length - copied);
}

/* Takes over `text`. */
static void insert(const Rewriter *self, uint32_t offset, char *text) {
    g_array_append_val(self->edits, ((GoEdit){offset, 0, text}));
}

static unsigned add_mark(const Rewriter *self, const SyntaxNode *statement, int way) {
    g_array_append_val(self->marks, ((GoMark){statement->line, way, statement}));
    return self->marks->len - 1;
}

static unsigned line_mark(const Rewriter *self, const SyntaxNode *statement) {
    unsigned known =
        GPOINTER_TO_UINT(g_hash_table_lookup(self->line_marks, GUINT_TO_POINTER(statement->line)));
    if (!known) {
        known = 1 + add_mark(self, statement, GO_NO_WAY);
        g_hash_table_insert(self->line_marks, GUINT_TO_POINTER(statement->line), GUINT_TO_POINTER(known));
    }
    return known - 1;
}

static unsigned way_mark(const Rewriter *self, const SyntaxNode *statement) {
    int way = GPOINTER_TO_INT(g_hash_table_lookup(self->ways, GUINT_TO_POINTER(statement->line)));
    g_hash_table_insert(self->ways, GUINT_TO_POINTER(statement->line), GINT_TO_POINTER(way + 1));
    return add_mark(self, statement, way);
}

static void insert_mark(const Rewriter *self, uint32_t offset, const char *opening, unsigned mark) {
    insert(self, offset,
           self->has_race_detector ? g_strdup_printf("%s_faultline_%s_set(%u);", opening, self->key, mark)
                                   : g_strdup_printf("%s_faultline_%s[%u]=1;", opening, self->key, mark));
}

/* `else if` becomes `else { if }`, and an `if` without `else` gets one. */
static void mark_outcomes(const Rewriter *self, const SyntaxNode *branch) {
    const SyntaxNode *otherwise = node_field(branch, "alternative");
    insert_mark(self, node_field(branch, "consequence")->start + 1, "", way_mark(self, branch));
    if (node_is(otherwise, "block")) {
        insert_mark(self, otherwise->start + 1, "", way_mark(self, branch));
    } else if (otherwise) {
        insert_mark(self, otherwise->start, "{", way_mark(self, branch));
    } else {
        insert_mark(self, branch->end, "else{", way_mark(self, branch));
        insert(self, branch->end, g_strdup("}"));
    }
    if (!otherwise || node_is(otherwise, "block")) {
        /* The last of a chain closes the blocks of all before it. */
        for (const SyntaxNode *link = branch; g_str_equal(link->field, "alternative");
             link = node_parent(link)) {
            insert(self, branch->end, g_strdup("}"));
        }
    }
}

/* A switch without a value tries its conditions in turn, so such a line runs even where its case is not
 * taken. */
static void mark_clause(const Rewriter *self, const SyntaxNode *clause) {
    if (node_is(clause, "expression_case") && !node_field(node_parent(clause), "value")) {
        const SyntaxNode *first = node_child(node_field(clause, "value"), 0);
        insert(self, first->start,
               g_strdup_printf("_faultline_%s_set(%u)&&(", self->key, line_mark(self, clause)));
        insert(self, first->end, g_strdup(")"));
    } else {
        insert_mark(self, node_child_of_kind(clause, ":")->end, "", line_mark(self, clause));
    }
}

/* Returns the `t` of a function that takes only `t *testing.T`, or NULL. */
static const SyntaxNode *test_parameter(const SyntaxNode *function) {
    const SyntaxNode *parameter = node_child(node_field(function, "parameters"), 0);
    bool is_test = node_spells(node_field(parameter, "type"), "*testing.T") && !node_next(parameter) &&
                   (node_is(function, "func_literal") || node_has(definition_name(function), TAG_TEST));
    return is_test ? node_field(parameter, "name") : NULL;
}

static const SyntaxNode *find_variable(const SyntaxNode *within, const SyntaxNode *name, SyntaxTags tags) {
    NODE_EACH (node, within) {
        if (node_has(node, tags) && node_same_text(node, name)) {
            return node;
        }
    }
    return NULL;
}

/* A table is a `for key, row := range` that stands right in a test's body, and in which the test can fail. */
static void announce_rows(const Rewriter *self, const SyntaxNode *loop) {
    const SyntaxNode *list = node_parent(loop), *block = node_parent(list), *body = node_field(loop, "body");
    const SyntaxNode *t = node_has(block, TAG_BODY) ? test_parameter(node_parent(block)) : NULL;
    const SyntaxNode *clause = node_child_of_kind(loop, "range_clause");
    const SyntaxNode *key = node_child(node_field(clause, "left"), 0), *row = node_next(key);
    if (!t || !row || !node_child_of_kind(clause, ":=") || node_spells(row, "_") ||
        !find_variable(body, t, TAG_READ) || find_variable(list, t, TAG_WRITE)) {
        return;
    }
    g_autofree char *test = node_text(t), *value = node_text(row);
    g_autofree char *label = node_spells(key, "_") ? g_strdup("_faultline_key") : node_text(key);
    g_array_append_val(self->edits, ((GoEdit){key->start, key->end - key->start, g_strdup(label)}));
    insert(self, body->start + 1,
           g_strdup_printf("if _faultline.FaultlineRow(%s,%s,%s){continue};", test, label, value));
    insert(self, loop->end, g_strdup_printf(";_faultline.FaultlineEndRows(%s)", test));
}

static void rewrite(const Rewriter *self, const SyntaxNode *node, bool is_test) {
    bool can_be_preceded = !is_test || !g_str_equal(node->field, "alternative"); /* see mark_outcomes */
    if (node_has(node, TAG_STATEMENT) && can_be_preceded && !node->is_extra &&
        !node_is(node, "empty_statement")) {
        insert_mark(self, node->start, "", line_mark(self, node));
    }
    if (node_is(node, "package_clause")) {
        insert(self, node->end, g_strdup(GO_IMPORT_PROBE));
    } else if (is_test) {
        if (node_is(node, "for_statement")) {
            announce_rows(self, node);
        }
    } else if (node_is(node, "if_statement")) {
        mark_outcomes(self, node);
    } else if (node_is(node, "expression_case") || node_is(node, "type_case") ||
               node_is(node, "communication_case")) {
        mark_clause(self, node);
    }
}

GString *go_instrument(const SyntaxTree *tree, const char *key, bool is_test, bool has_race_detector,
                       GArray *marks) {
    g_autoptr(GArray) edits = go_edits_new();
    g_autoptr(GHashTable) line_marks = g_hash_table_new(NULL, NULL), ways = g_hash_table_new(NULL, NULL);
    Rewriter self = {key, has_race_detector, marks, edits, line_marks, ways};
    NODE_EACH (node, tree->root) {
        rewrite(&self, node, is_test);
    }
    /* Variables are initialised in the order of the text, so the marks move before any of this file's. */
    uint32_t imports_end = 0;
    NODE_EACH_CHILD (node, tree->root) {
        imports_end = node_has(node, TAG_IMPORT) ? node->end : imports_end;
    }
    insert(&self, imports_end, g_strdup_printf(GO_MOVE_MARKS, key, key));
    /* The pointer is set by the linker, so it is valid even for the initialisers of earlier files. */
    g_autoptr(GString) tail = g_string_new(NULL);
    g_string_printf(tail,
                    "\nvar @_start [%u]byte\nvar @ = &@_start\n"
                    "//go:norace\nfunc @_set(i int) bool { @[i] = 1; return true }\n",
                    go_marks_size(marks->len));
    g_autofree char *name = g_strconcat("_faultline_", key, NULL);
    g_string_replace(tail, "@", name, 0);
    return g_string_append(go_edits_apply(edits, tree), tail->str);
}
