/* A statement that is dropped, moved or replaced, and where another may be added. */
#include <string.h>

#include "mutate/site.h"

const char *statement_margin(Site *self, const SyntaxNode *statement) {
    const char *text = self->tree->text;
    uint32_t start = statement->start;
    while (start > 0 && (text[start - 1] == ' ' || text[start - 1] == '\t')) {
        start--;
    }
    if (start == 0 || text[start - 1] != '\n' || !node_has(node_parent(statement), TAG_BLOCK)) {
        return NULL;
    }
    start -= start > 1 && text[start - 2] == '\r' ? 2 : 1;
    return site_keep(self, g_strndup(text + start, statement->start - start));
}

bool statement_is_simple(const SyntaxNode *statement) {
    for (uint32_t i = 1; i < statement->size; i++) {
        if (node_has(statement + i, TAG_STATEMENT | TAG_BLOCK)) {
            return false;
        }
    }
    return true;
}

bool statement_has_effect_only(const SyntaxNode *node) {
    return node_has(node, TAG_STATEMENT) && statement_is_simple(node) &&
           !node_has(node,
                     TAG_DECLARATION | TAG_RETURN | TAG_THROW | TAG_JUMP | TAG_IMPORT | TAG_DOCSTRING) &&
           !node_is(node, "explicit_constructor_invocation");
}

/* A declared variable ends with its block or loop. One that is only assigned, as in Python, lasts longer. */
static bool is_in_scope_at(const SyntaxNode *variable, const SyntaxNode *place) {
    const SyntaxNode *definition = variable_definition(variable);
    return !node_has(node_enclosing(definition, TAG_STATEMENT), TAG_DECLARATION) ||
           node_contains(node_enclosing(definition, TAG_BLOCK | TAG_LOOP), place);
}

bool code_fits_at(const SyntaxNode *node, const SyntaxNode *other) {
    const SyntaxNode *function = node_enclosing(node, TAG_FUNCTION);
    NODE_EACH (name, other) {
        const SyntaxNode *definition = node_has(name, TAG_VARIABLE) ? variable_definition(name) : NULL;
        bool is_known = !definition || (definition != name && node_contains(other, definition));
        for (const SyntaxNode *earlier = function; function && !is_known && earlier < node; earlier++) {
            is_known = node_has(earlier, TAG_VARIABLE) && node_same_text(earlier, name) &&
                       is_in_scope_at(earlier, node);
        }
        if (!is_known) {
            return false;
        }
    }
    return true;
}

const char *site_insertion_margin(Site *self, const SyntaxNode *node) {
    return self->function && node_has(node, TAG_STATEMENT) && !node_has(node, TAG_FUNCTION | TAG_CLASS) &&
                   !node_is(node, "explicit_constructor_invocation")
               ? statement_margin(self, node)
               : NULL;
}

const char *statement_moved(Site *self, const SyntaxNode *statement, const char *margin) {
    const char *own = statement_margin(self, statement);
    g_auto(GStrv) lines = g_strsplit(site_text(self, statement), own ? own : margin, -1);
    return site_keep(self, g_strjoinv(margin, lines));
}

void site_insert_around(Site *self, const SyntaxNode *statement, float before, float after,
                        const char *text) {
    const char *margin = statement_margin(self, statement);
    site_replace_bytes(self, MUTATION_STATEMENT, before, statement->start, statement->start,
                       site_format(self, "%s%s", text, margin));
    if (after > 0 && !node_has(node_next(statement), TAG_STATEMENT) &&
        !node_has(statement, TAG_RETURN | TAG_THROW | TAG_JUMP)) {
        site_replace_bytes(self, MUTATION_STATEMENT, after, statement->end, statement->end,
                           site_format(self, "%s%s", margin, text));
    }
}

uint32_t site_drop(Site *self, const SyntaxNode *statement, float weight) {
    bool is_python = self->tree->language == SYNTAX_PYTHON;
    bool is_needed =
        !statement_margin(self, statement) || (is_python && !node_child(node_parent(statement), 1));
    return site_replace(self, MUTATION_DROPPED, weight, statement,
                        !is_needed  ? ""
                        : is_python ? "pass"
                                    : "{}");
}

static void mutate_jump(Site *self, const SyntaxNode *node) {
    const char *end = self->dialect->end;
    if (node_enclosing(node, TAG_LOOP) &&
        node_contains(node_enclosing(node, TAG_FUNCTION), node_enclosing(node, TAG_LOOP))) {
        float weight = node_has(node, TAG_JUMP) ? 0.9F : 0.3F;
        site_replace(self, MUTATION_STATEMENT, weight, node, site_format(self, "continue%s", end));
        site_replace(self, MUTATION_STATEMENT, weight, node, site_format(self, "break%s", end));
    }
    /* The compiler would miss the last return of a function. */
    if (!self->dialect->has_types || node_has(node, TAG_JUMP) || !node_has(node_parent(node), TAG_BODY)) {
        site_drop(self, node, 0.4F);
    }
}

/* An assertion where the tests expect an exception of their own. */
static void mutate_assertion(Site *self, const SyntaxNode *node, const char *margin) {
    const char *message = node_child(node, 1) ? site_text(self, node_child(node, 1)) : "";
    for (guint i = 0; i < self->hints.exceptions->len; i++) {
        const char *raise =
            site_format(self, "raise %s(%s)", (char *)self->hints.exceptions->pdata[i], message);
        site_replace(self, MUTATION_STATEMENT, 1, node,
                     statement_guarded(self, node, margin,
                                       site_negate(self, site_text(self, node_child(node, 0))), raise));
    }
}

static void mutate_effect(Site *self, const SyntaxNode *node, const char *margin) {
    site_drop(self, node, 0.9F);
    const SyntaxNode *next = node_next(node);
    if (margin && node_has(next, TAG_STATEMENT) && !node_has(next, TAG_RETURN | TAG_THROW | TAG_JUMP) &&
        statement_margin(self, next)) {
        site_replace_bytes(self, MUTATION_STATEMENT, 0.2F, node->start, next->end,
                           site_format(self, "%s%.*s%s", site_text(self, next),
                                       (int)(next->start - node->end), self->tree->text + node->end,
                                       site_text(self, node)));
    }
    const SyntaxNode *call = node_child(node, 0);
    if (node_has(call, TAG_CALL)) {
        const SyntaxNode *receiver = member_receiver(call_name(call));
        if (!self->dialect->has_types && !next) {
            site_replace(self, MUTATION_STATEMENT, 0.5F, node,
                         site_fill(self, "return $", site_text(self, node)));
        }
        if (node_has(receiver, TAG_VARIABLE) &&
            variable_definition(receiver)) { /* s.strip() for s = s.strip() */
            site_replace(self, MUTATION_STATEMENT, 0.1F, node,
                         site_format(self, "%s = %s", site_text(self, receiver), site_text(self, node)));
        }
    }
    if (margin && !next && !node_has(node_parent(node), TAG_BODY)) {
        bool may_break = node_enclosing(node, TAG_LOOP) || !node_spells(node_parent(node) + 1, "{");
        bool is_in_case = self->tree->language != SYNTAX_PYTHON && may_break;
        const char *const jumps[] = {node_enclosing(node, TAG_LOOP) || is_in_case ? "break" : NULL,
                                     node_enclosing(node, TAG_LOOP) ? "continue" : NULL,
                                     self->dialect->has_types ? NULL : "return"};
        for (size_t i = 0; i < G_N_ELEMENTS(jumps); i++) {
            if (jumps[i]) {
                site_replace_bytes(self, MUTATION_STATEMENT, 0.35F, node->end, node->end,
                                   site_format(self, "%s%s%s", margin, jumps[i], self->dialect->end));
            }
        }
    }
}

void mutate_statements(Site *self, const SyntaxNode *node) {
    if (!node_has(node, TAG_STATEMENT) || node_has(node, TAG_FUNCTION | TAG_CLASS) || !self->function) {
        return;
    }
    const char *margin = statement_margin(self, node);
    if (statement_has_effect_only(node)) {
        mutate_effect(self, node, margin);
    } else if (node_has(node, TAG_JUMP | TAG_RETURN | TAG_THROW)) {
        mutate_jump(self, node);
    }
    if (margin && self->tree->language == SYNTAX_PYTHON && node_is(node, "assert_statement") &&
        node_child(node, 0)) {
        mutate_assertion(self, node, margin);
    }
}
