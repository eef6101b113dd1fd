/* Turns Python's statements into the language-neutral trees of source/code.h. */
#include "source/python/reader.h"

static void read_statement(PythonReader *self, const SyntaxNode *node);

unsigned python_begin(PythonReader *self, CodeKind kind, const SyntaxNode *source) {
    Code code = {.kind = kind, .size = 1, .line = source ? source->line : 0};
    g_array_append_val(self->code, code);
    return self->code->len - 1;
}

Code *python_finish(PythonReader *self, unsigned index) {
    Code *code = &g_array_index(self->code, Code, index);
    code->size = self->code->len - index;
    return code;
}

bool python_descend(PythonReader *self, const SyntaxNode *node) {
    if (node && self->depth < CODE_MAX_DEPTH) {
        self->depth++;
        return true;
    }
    if (node && !self->file->problem) {
        self->file->problem = "code is nested too deep";
        self->file->problem_line = node->line;
    }
    python_begin(self, CODE_EMPTY, node);
    return false;
}

static void read_statements(PythonReader *self, const SyntaxNode *block) {
    PYTHON_EACH_PART(statement, block) {
        read_statement(self, statement);
    }
}

static void read_block(PythonReader *self, const SyntaxNode *block) {
    unsigned index = python_begin(self, CODE_BLOCK, block);
    read_statements(self, block);
    python_finish(self, index);
}

static const SyntaxNode *block_of(const SyntaxNode *clause) {
    return node_child_of_kind(clause, "block");
}

/* `node` is an `if` or one of its `elif` clauses, and `rest` is the clause after it. */
static void read_if(PythonReader *self, const SyntaxNode *node, const SyntaxNode *rest) {
    unsigned index = python_begin(self, CODE_IF, node);
    python_read_expression(self, node_field(node, "condition"));
    read_block(self, block_of(node));
    if (node_is(rest, "else_clause")) {
        read_block(self, block_of(rest));
    } else if (rest && python_descend(self, rest)) {
        read_if(self, rest, node_next(rest));
        self->depth--;
    }
    python_finish(self, index);
}

static bool guards_main(const PythonReader *self, const SyntaxNode *node) {
    const SyntaxNode *condition = node_field(node, "condition"),
                     *name = node_child(node_child(condition, 1), 1);
    return !self->scope->outer && node_spells(node_child(condition, 0), "__name__") &&
           node_child_of_kind(condition, "==") && node_spells(name, "__main__") && block_of(node) &&
           !node_field(node, "alternative");
}

static void read_loop(PythonReader *self, const SyntaxNode *node) {
    bool is_each = node_is(node, "for_statement");
    unsigned index = python_begin(self, CODE_LOOP, node);
    python_read_target(self, node_field(node, "left"));
    python_read_expression(self, node_field(node, is_each ? "right" : "condition"));
    python_begin(self, CODE_EMPTY, node);
    read_block(self, block_of(node));
    python_finish(self, index)->detail = is_each ? LOOP_EACH : LOOP_WHILE;
    read_statements(self, block_of(node_field(node, "alternative")));
}

static void read_try(PythonReader *self, const SyntaxNode *node) {
    unsigned index = python_begin(self, CODE_TRY, node);
    python_begin(self, CODE_EMPTY, node);
    unsigned body = python_begin(self, CODE_BLOCK, node);
    read_statements(self, block_of(node));
    read_statements(self, block_of(node_child_of_kind(node, "else_clause")));
    python_finish(self, body);
    PYTHON_EACH_PART(clause, node) {
        bool is_last = node_is(clause, "finally_clause");
        if (is_last || g_str_has_prefix(clause->kind, "except")) {
            unsigned handler = python_begin(self, is_last ? CODE_FINALLY : CODE_CATCH, clause);
            read_block(self, block_of(clause));
            python_finish(self, handler);
        }
    }
    python_finish(self, index);
}

static void read_with(PythonReader *self, const SyntaxNode *node) {
    unsigned index = python_begin(self, CODE_LOCK, node);
    python_read_expression(self, node_child_of_kind(node, "with_clause"));
    read_block(self, block_of(node));
    python_finish(self, index);
}

/* What a pattern says is not kept: each counts as one label, and a lone `_` as the default. */
static void read_match(PythonReader *self, const SyntaxNode *node) {
    unsigned index = python_begin(self, CODE_SWITCH, node);
    python_read_expression(self, node_field(node, "subject"));
    PYTHON_EACH_PART(clause, block_of(node)) {
        const SyntaxNode *guard = node_field(clause, "guard");
        bool is_default = node_spells(node_child(clause, 0), "_") && !guard;
        unsigned item = python_begin(self, CODE_CASE, clause);
        if (!is_default) {
            python_begin(self, CODE_ELEMENTS, clause);
        }
        if (guard) {
            unsigned test = python_begin(self, CODE_GUARD, guard);
            python_read_expression(self, node_child(guard, 0));
            python_finish(self, test);
        }
        read_block(self, block_of(clause));
        python_finish(self, item)->detail = CASE_NO_FALL_THROUGH | (is_default ? CASE_DEFAULT : 0);
    }
    python_finish(self, index);
}

static void share_names(PythonReader *self, const SyntaxNode *node) {
    PYTHON_EACH_PART(part, node) {
        Name name = python_name(self, part);
        SourceVariable *variable = node_is(node, "global_statement")
                                       ? python_field(self, self->module, name, MODIFIER_STATIC, part->line)
                                       : NULL;
        for (const PythonScope *scope = self->scope->outer; scope && !variable; scope = scope->outer) {
            variable = g_hash_table_lookup(scope->variables, name);
        }
        g_hash_table_insert(self->scope->variables, (gpointer)name, variable);
    }
}

static void read_simple(PythonReader *self, const SyntaxNode *node) {
    static const struct {
        const char *name;
        CodeKind kind;
    } kinds[] = {
        {"return_statement", CODE_RETURN},     {"raise_statement", CODE_THROW},
        {"assert_statement", CODE_ASSERT},     {"break_statement", CODE_BREAK},
        {"continue_statement", CODE_CONTINUE},
    };
    CodeKind kind = CODE_EVALUATE;
    for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++) {
        kind = node_is(node, kinds[i].name) ? kinds[i].kind : kind;
    }
    unsigned index = python_begin(self, kind, node);
    if (node_has(node, TAG_IMPORT)) {
        python_read_import(self, node);
    } else if (node_is(node, "global_statement") || node_is(node, "nonlocal_statement")) {
        share_names(self, node);
    } else if (node_is(node, "delete_statement")) {
        python_read_target(self, node_child(node, 0));
    } else {
        PYTHON_EACH_PART(part, node) {
            python_read_expression(self, part);
        }
    }
    if (self->code->len == index + 1 &&
        (kind == CODE_EVALUATE || kind == CODE_THROW || kind == CODE_ASSERT)) {
        python_begin(self, CODE_EMPTY, node);
    }
    python_finish(self, index);
}

/* Adds any number of nodes. */
static void read_statement(PythonReader *self, const SyntaxNode *node) {
    if (node_has(node, TAG_DOCSTRING) || node_has(node_child(node, 0), TAG_DOCSTRING) ||
        !python_descend(self, node)) {
        return;
    }
    if (g_str_has_suffix(node->kind, "_definition")) {
        python_read_definition(self, node);
    } else if (node_is(node, "if_statement") && guards_main(self, node)) {
        python_read_main(self, block_of(node));
    } else if (node_is(node, "if_statement")) {
        read_if(self, node, node_field(node, "alternative"));
    } else if (node_has(node, TAG_LOOP)) {
        read_loop(self, node);
    } else if (node_is(node, "try_statement")) {
        read_try(self, node);
    } else if (node_is(node, "with_statement")) {
        read_with(self, node);
    } else if (node_is(node, "match_statement")) {
        read_match(self, node);
    } else if (node_is(node, "ERROR") || node_is(node, "block")) {
        read_statements(self, node);
    } else {
        read_simple(self, node);
    }
    self->depth--;
}

Code *python_read_body(PythonReader *self, const SyntaxNode *block) {
    unsigned start = self->code->len;
    read_block(self, block);
    Code *code = arena_copy(&self->file->arena, &g_array_index(self->code, Code, start),
                            (self->code->len - start) * sizeof(Code));
    g_array_set_size(self->code, start);
    return code;
}
