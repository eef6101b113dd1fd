/* Inserts a call of the probe (agents/c/watching.h) at the start of each watched function, before each
 * watched statement, into each watched condition, and at each return.
 *
 * The result must compile, though we know neither types nor macros. So a name is read only if its declaration
 * is in sight, and the probe's macros accept a value of any type. A pointer is followed only if it can be
 * read. */
#include "experiment/values/native_watches.h"

#include "base/embedded.h"
#include "source/syntax/outline.h"

EMBEDDED_DECLARE(native_watching);

typedef struct {
    uint32_t offset, removed; /* bytes */
    char *text;
} Edit;

typedef struct {
    const WatchedCode *code;
    uint32_t watch;
    bool is_cautious;
    GArray *edits;
} Rewriter;

static void clear_edit(void *edit) {
    g_free(((Edit *)edit)->text);
}

/* Takes `text`. */
static void add_edit(const Rewriter *self, uint32_t offset, uint32_t removed, char *text) {
    g_array_append_vals(self->edits, &(Edit){offset, removed, text}, 1);
}

static bool declares(const SyntaxNode *declaration, const char *variable) {
    NODE_EACH_CHILD (child, declaration) {
        const SyntaxNode *name = g_str_equal(child->field, "declarator") ? node_find(child, TAG_WRITE) : NULL;
        if (node_spells(name, variable)) {
            return true;
        }
    }
    return false;
}

static bool is_in_sight(const Rewriter *self, const char *variable, const SyntaxNode *from) {
    g_autoptr(GPtrArray) parameters = function_parameters(self->code->function);
    for (guint i = 0; i < parameters->len; i++) {
        if (node_spells(parameters->pdata[i], variable)) {
            return true;
        }
    }
    for (const SyntaxNode *scope = from; !self->is_cautious && (scope = node_parent(scope));) {
        NODE_EACH_CHILD (child, scope) {
            if (child->end <= from->start && node_has(child, TAG_DECLARATION) && declares(child, variable)) {
                return true;
            }
        }
    }
    /* A method's fields are declared elsewhere, but are mostly marked by their names. */
    return !self->is_cautious && self->code->tree->language == SYNTAX_CPP &&
           g_regex_match_simple("^(this$|m_|_[a-z])|[a-z]_$", variable, 0, 0);
}

/* An expression that reports the visit. */
static char *visit_text(const Rewriter *self, const char *event, uint32_t line, char *const *names,
                        const SyntaxNode *from) {
    GString *text = g_string_new(NULL);
    g_string_printf(text, "FAULTLINE_VISIT(\"%s\\t%u\\t%u\", (", event, self->watch, line);
    for (; *names; names++) {
        g_autofree char *variable = g_strndup(*names, strcspn(*names, ".-"));
        if (!is_in_sight(self, variable, from) || (self->is_cautious && !g_str_equal(variable, *names))) {
            continue;
        }
        for (const char *arrow = *names; (arrow = strstr(arrow, "->")); arrow++) {
            g_string_append_printf(text, "FAULTLINE_READABLE(%.*s) && ", (int)(arrow - *names), *names);
        }
        g_string_append_printf(text, "FAULTLINE_SEE(\"%s\", %s), ", *names, *names);
    }
    return g_string_free(g_string_append(text, "0))"), false);
}

/* The condition of the `if` or loop, or NULL. It must be an expression: C++ allows a declaration there. */
static const SyntaxNode *condition_of(const SyntaxNode *statement) {
    const SyntaxNode *condition = node_field(statement, "condition");
    if (node_is(condition, "condition_clause")) {
        condition = node_field(condition, "value");
    } else if (node_is(condition, "parenthesized_expression")) {
        condition = node_child(condition, 0);
    }
    return node_has(condition, TAG_DECLARATION) || node_child_of_kind(statement, "constexpr") ? NULL
                                                                                              : condition;
}

/* The innermost statement that the line is part of, unless several start on it. */
static const SyntaxNode *statement_at(const WatchedCode *code, uint32_t line) {
    const SyntaxNode *statement = syntax_at_line(code->tree, line, TAG_STATEMENT);
    const SyntaxNode *parent = node_parent(statement);
    bool is_ours = node_contains(code->body, statement) && statement != code->body &&
                   node_enclosing(statement, TAG_FUNCTION) == node_enclosing(code->body, TAG_FUNCTION);
    /* The start of a `for` is a declaration that nothing may precede. */
    return !is_ours                                                                      ? NULL
           : node_is(parent, "for_statement") && statement != node_field(parent, "body") ? parent
                                                                                         : statement;
}

static void watch_line(const Rewriter *self, const WatchedLine *line) {
    const SyntaxNode *statement = statement_at(self->code, line->line);
    const SyntaxNode *condition = condition_of(statement);
    if (condition && (line->line == statement->line ||
                      (line->line >= condition->line && line->line <= condition->last_line))) {
        g_autofree char *visit = visit_text(self, "line", line->line, line->names, condition);
        add_edit(self, condition->start, 0, g_strdup_printf("%s, ", visit));
        return;
    }
    bool has_parts =
        node_has(statement, TAG_BRANCH | TAG_LOOP | TAG_BLOCK) || node_is(statement, "try_statement");
    if (!statement || (has_parts && statement->line != line->line) || node_is(statement, "case_statement")) {
        return;
    }
    bool is_alone = !node_has(node_parent(statement), TAG_BLOCK) && !node_has(statement, TAG_DECLARATION);
    /* The grammar makes up a statement where a macro or a directive hides the real one. */
    bool is_whole = statement->end > statement->start &&
                    strchr(";}", statement->text[statement->end - statement->start - 1]);
    /* It takes MACRO(int, x); for a type and an empty statement. */
    if (!is_whole || *statement->text == ';' || (is_alone && self->is_cautious)) {
        return;
    }
    g_autofree char *visit = visit_text(self, "line", line->line, line->names, statement);
    add_edit(self, statement->start, 0, g_strdup_printf("%s%s; ", is_alone ? "{ " : "", visit));
    add_edit(self, statement->end, 0, g_strdup(is_alone ? " }" : ""));
}

/* The type that the function returns, if it is a plain one or a pointer; else NULL. */
static char *result_type(const SyntaxNode *function) {
    const SyntaxNode *type = node_field(function, "type"), *declarator = node_field(function, "declarator");
    bool is_pointer = node_is(declarator, "pointer_declarator");
    if (!node_is(is_pointer ? node_field(declarator, "declarator") : declarator, "function_declarator") ||
        node_child_of_kind(function, "ERROR") || (!is_pointer && node_spells(type, "void")) ||
        !(node_is(type, "primitive_type") || node_is(type, "sized_type_specifier") ||
          (is_pointer && (node_is(type, "type_identifier") || node_is(type, "struct_specifier"))))) {
        return NULL;
    }
    g_autofree char *name = g_strdelimit(node_text(type), "\r\n", ' ');
    bool is_constant = node_spells(node_child_of_kind(function, "type_qualifier"), "const");
    return g_strdup_printf("%s%s%s", is_constant ? "const " : "", name, is_pointer ? " *" : "");
}

static void watch_returns(const Rewriter *self) {
    g_autofree char *type =
        self->is_cautious || self->code->is_test ? NULL : result_type(self->code->function);
    NODE_EACH (node, self->code->body) {
        const SyntaxNode *value = type && node_is(node, "return_statement") ? node_child(node, 0) : NULL;
        if (value && node->text[node->end - node->start - 1] == ';' && !node_is(value, "initializer_list") &&
            node_enclosing(node, TAG_FUNCTION) == self->code->function) {
            add_edit(self, node->start, strlen("return"), g_strdup_printf("{ %s faultline_result = (", type));
            add_edit(self, node->end - 1, 1,
                     g_strdup_printf("); FAULTLINE_VISIT(\"return\\t%u\\t%u\", FAULTLINE_SEE(\"return\", "
                                     "faultline_result)); return faultline_result; }",
                                     self->watch, node->line));
        }
    }
}

/* A constant expression may call nothing, and where the grammar lost its way we cannot tell statements apart.
 */
static bool can_rewrite(const WatchedCode *code) {
    const SyntaxNode *whole = code->function ? code->function : code->body;
    NODE_EACH (node, whole) {
        if ((node < code->body && (node_spells(node, "constexpr") || node_spells(node, "consteval"))) ||
            (node > code->body && node_is(node, "ERROR") && node->last_line > node->line)) {
            return false;
        }
    }
    return node_is(code->body, "compound_statement");
}

static void watch_function(const Rewriter *self, const Watch *watch) {
    if (!self->code->is_test) {
        g_autofree char *visit =
            visit_text(self, "call", watch->first_line, watch->parameters, self->code->body);
        add_edit(self, self->code->body->start + 1, 0, g_strdup_printf(" %s;", visit));
    }
    for (unsigned i = 0; i < watch->line_count; i++) {
        watch_line(self, &watch->lines[i]);
    }
    watch_returns(self);
}

/* At one offset, what closes the last statement comes first, and what replaces text comes last. */
static int compare_edits(const void *left, const void *right) {
    const Edit *a = left, *b = right;
    int first = a->removed ? 2 : !g_str_equal(a->text, " }"),
        second = b->removed ? 2 : !g_str_equal(b->text, " }");
    return a->offset != b->offset ? (a->offset > b->offset) - (a->offset < b->offset) : first - second;
}

static GBytes *apply_edits(const SyntaxTree *tree, GArray *edits) {
    GString *text = g_string_new(EMBEDDED(native_watching));
    g_string_append(text, "#line 1\n");
    uint32_t copied = g_str_has_prefix(tree->text, "\xef\xbb\xbf") ? 3 : 0;
    g_array_sort(edits, compare_edits);
    for (const Edit *edit = (const Edit *)edits->data; edit < (const Edit *)edits->data + edits->len;
         edit++) {
        g_assert(edit->offset >= copied);
        g_string_append_len(text, tree->text + copied, edit->offset - copied);
        g_string_append(text, edit->text);
        copied = edit->offset + edit->removed;
    }
    return g_string_free_to_bytes(g_string_append_len(text, tree->text + copied, tree->length - copied));
}

static void clear_file(void *file) {
    g_bytes_unref(((VariantFile *)file)->contents);
}

GArray *native_watches_write(const Plan *plan, bool is_cautious) {
    GArray *files = g_array_new(false, false, sizeof(VariantFile));
    g_array_set_clear_func(files, clear_file);
    g_autoptr(GHashTable) done = g_hash_table_new(NULL, NULL);
    for (uint32_t first = 0; first < plan->code->len; first++) {
        const SyntaxTree *tree = plan_code(plan, first)->tree;
        if ((tree->language != SYNTAX_C && tree->language != SYNTAX_CPP) ||
            !g_hash_table_add(done, (void *)tree)) {
            continue;
        }
        g_autoptr(GArray) edits = g_array_new(false, false, sizeof(Edit));
        g_array_set_clear_func(edits, clear_edit);
        for (uint32_t watch = first; watch < plan->code->len; watch++) {
            if (plan_code(plan, watch)->tree == tree && can_rewrite(plan_code(plan, watch))) {
                watch_function(&(Rewriter){plan_code(plan, watch), watch, is_cautious, edits},
                               plan_watch(plan, watch));
            }
        }
        g_array_append_vals(files, &(VariantFile){plan_watch(plan, first)->path, apply_edits(tree, edits)},
                            1);
    }
    return files;
}
