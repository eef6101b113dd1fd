/* Builds the texts of mutations, and collects them. */
#include "mutate/site.h"

#include <string.h>

const char *site_keep(Site *self, char *text) {
    g_ptr_array_add(self->strings, text);
    return text;
}

const char *site_text(Site *self, const SyntaxNode *node) {
    return site_keep(self, node_text(node));
}

const char *site_fill(Site *self, const char *template, const char *code) {
    return site_keep(self, dialect_fill(template, code));
}

const char *site_operand(Site *self, const SyntaxNode *node) {
    bool is_loose = node_has(node, TAG_BINARY | TAG_UNARY | TAG_BRANCH | TAG_ASSIGNMENT | TAG_FUNCTION) ||
                    node_is(node, "expression_list");
    return site_fill(self, is_loose ? "($)" : "$", site_text(self, node));
}

const char *site_negate(Site *self, const char *condition) {
    static const char *const opposites[][2] = {
        {" is not ", " is "}, {" is ", " is not "}, {" not in ", " in "}, {" in ", " not in "},
        {" == ", " != "},     {" != ", " == "},     {" === ", " !== "},   {" < ", " >= "},
        {" >= ", " < "},      {" > ", " <= "},      {" <= ", " > "}};
    const char *sign = site_fill(self, self->dialect->negation, "");
    bool is_single = !strstr(condition, self->dialect->and) && !strstr(condition, self->dialect->or);
    if (is_single && g_str_has_prefix(condition, sign)) {
        return condition + strlen(sign);
    }
    for (size_t i = 0; is_single && i < G_N_ELEMENTS(opposites); i++) {
        const char *at = strstr(condition, opposites[i][0]);
        if (at && strcspn(condition, "\"'") > (size_t)(at - condition)) {
            return site_format(self, "%.*s%s%s", (int)(at - condition), condition, opposites[i][1],
                               at + strlen(opposites[i][0]));
        }
    }
    bool is_tight = is_single && (!strchr(condition, ' ') || self->tree->language == SYNTAX_PYTHON);
    return site_format(self, is_tight ? "%s%s" : "%s(%s)", sign, condition);
}

uint32_t site_replace_bytes(Site *self, MutationKind kind, float weight, uint32_t start, uint32_t end,
                            const char *text) {
    Mutation mutation = {kind, self->line, start, end, (char *)text, weight, self->scout};
    if (strlen(text) != end - start || memcmp(text, self->tree->text + start, end - start) != 0) {
        mutation.text = g_strdup(text);
        g_array_append_val(self->found, mutation);
    }
    return mutation_key(&mutation);
}

uint32_t site_replace(Site *self, MutationKind kind, float weight, const SyntaxNode *node, const char *text) {
    return site_replace_bytes(self, kind, weight, node->start, node->end, text);
}

bool site_is_named(const Site *self, const SyntaxNode *code) {
    for (const SyntaxNode *node = code; self->hints.names->len && node_contains(code, node); node++) {
        for (guint i = 0; node->size == 1 && node->is_named && i < self->hints.names->len; i++) {
            if (node_spells(node, self->hints.names->pdata[i])) {
                return true;
            }
        }
    }
    return false;
}

bool code_mentions(const SyntaxNode *code, const SyntaxNode *name) {
    for (const SyntaxNode *node = code; node_contains(code, node); node++) {
        if (node->size == 1 && node_same_text(node, name)) {
            return true;
        }
    }
    return false;
}

const SyntaxNode *member_receiver(const SyntaxNode *member) {
    const SyntaxNode *first =
        node_has(member, TAG_MEMBER | TAG_CALLEE) ? node_child(node_parent(member), 0) : NULL;
    return first == member || node_is(node_parent(member), "object_creation_expression") ? NULL : first;
}
