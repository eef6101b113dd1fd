/* A field or constant that was forgotten among its siblings. The code for one of them is copied for another:
 * one more comparison in a condition, one more argument, or one more assignment. */
#include "mutate/site.h"

enum { SIBLINGS_TRIED = 3, VALUES_TRIED = 5 };

/* The last field or named constant in the code, which is what its siblings would differ in. */
static const SyntaxNode *subject_of(const SyntaxNode *code) {
    const SyntaxNode *subject = NULL;
    NODE_EACH (node, code) {
        bool is_field = node_has(node, TAG_MEMBER) && !node_has(node, TAG_CALLEE);
        subject = node->size == 1 && (is_field || (node_has(node, TAG_VARIABLE) && name_is_in_capitals(node)))
                      ? node
                      : subject;
    }
    return subject;
}

static bool is_forgotten_sibling(const SyntaxNode *subject, const SyntaxNode *other) {
    return other->kind_id == subject->kind_id && !node_has(other, TAG_CALLEE) &&
           (node_has(subject, TAG_MEMBER) ? node_same_text(member_receiver(subject), member_receiver(other))
                                          : node_has(other, TAG_VARIABLE) && name_is_in_capitals(other)) &&
           !code_mentions(node_enclosing(subject, TAG_BLOCK), other);
}

static const char *renamed(Site *self, const SyntaxNode *code, const SyntaxNode *subject, const char *name) {
    GString *text = g_string_new(NULL);
    uint32_t copied = code->start;
    NODE_EACH (node, code) {
        if (node->size == 1 && node_same_text(node, subject)) {
            g_string_append(g_string_append_len(text, self->tree->text + copied, node->start - copied), name);
            copied = node->end;
        }
    }
    g_string_append_len(text, self->tree->text + copied, code->end - copied);
    return site_keep(self, g_string_free(text, false));
}

/* Copies of the code for the siblings of its subject, and for what the failure names, as WeightedText. */
static GArray *copies_of(Site *self, const SyntaxNode *code) {
    GArray *copies = g_array_new(false, false, sizeof(WeightedText));
    const SyntaxNode *subject = code->line == code->last_line ? subject_of(code) : NULL;
    g_autoptr(GPtrArray) others =
        lookalikes_of(self, subject, subject ? self->tree->root : NULL, is_forgotten_sibling, SIBLINGS_TRIED);
    for (guint i = 0; i < others->len; i++) {
        WeightedText copy = {renamed(self, code, subject, site_text(self, others->pdata[i])),
                             (site_is_named(self, others->pdata[i]) ? 2 : 0.6F) / (float)(i + 2)};
        g_array_append_val(copies, copy);
    }
    for (guint i = 0; node_has(subject, TAG_MEMBER) && i < MIN(self->hints.names->len, SIBLINGS_TRIED); i++) {
        WeightedText copy = {renamed(self, code, subject, self->hints.names->pdata[i]),
                             0.4F / (float)(i + 2)};
        g_array_append_vals(copies, &copy, !self->dialect->has_types);
    }
    return copies;
}

static void append_copies(Site *self, MutationKind kind, const SyntaxNode *last, const char *joint) {
    g_autoptr(GArray) copies = copies_of(self, last);
    for (guint i = 0; i < copies->len; i++) {
        WeightedText copy = g_array_index(copies, WeightedText, i);
        site_replace(self, kind, copy.weight, last,
                     site_format(self, "%s%s%s", site_text(self, last), joint, copy.text));
    }
}

/* A field that the failure names and that other functions set, but not this one. */
static bool is_unset_field(const SyntaxNode *node, const SyntaxNode *other) {
    return node_has(other, TAG_ACCESS) && node_has(other, TAG_WRITE) && code_fits_at(node, other) &&
           !node_contains(node_enclosing(node, TAG_FUNCTION), other);
}

static void set_named_fields(Site *self, const SyntaxNode *node) {
    g_autoptr(GPtrArray) fields = lookalikes_of(self, node, self->hints.names->len ? self->tree->root : NULL,
                                                is_unset_field, SIBLINGS_TRIED);
    g_autoptr(GPtrArray) parameters = function_parameters(self->function);
    for (guint i = 0; i < fields->len && site_is_named(self, fields->pdata[i]); i++) {
        g_autoptr(GPtrArray) values = g_ptr_array_new();
        for (guint k = 0; k < parameters->len; k++) {
            if (!name_is_self(parameters->pdata[k])) {
                g_ptr_array_add(values, (char *)site_text(self, parameters->pdata[k]));
            }
        }
        for (int k = 0; k < VALUES_TRIED && self->dialect->defaults[k]; k++) {
            g_ptr_array_add(values, (char *)self->dialect->defaults[k]);
        }
        for (guint k = 0; k < values->len; k++) {
            site_insert_around(self, node, 0.15F, 0.15F,
                               site_format(self, "%s = %s%s", site_text(self, fields->pdata[i]),
                                           (char *)values->pdata[k], self->dialect->end));
        }
    }
}

void mutate_siblings(Site *self, const SyntaxNode *node) {
    const SyntaxNode *parent = node_parent(node);
    const char *margin = site_insertion_margin(self, node);
    if (margin) {
        set_named_fields(self, node);
    }
    if (margin && statement_has_effect_only(node) && node_find(node, TAG_ASSIGNMENT)) {
        g_autoptr(GArray) copies = copies_of(self, node);
        for (guint i = 0; i < copies->len; i++) {
            WeightedText copy = g_array_index(copies, WeightedText, i);
            site_insert_around(self, node, copy.weight / 2, 0, copy.text);
        }
    } else if (!node->is_named || node_next(node)) {
        return;
    } else if (is_connective(parent)) {
        append_copies(self, MUTATION_CONDITION, node,
                      site_format(self, " %s ", parent[1 + parent[1].size].kind));
    } else if (node_has(parent, TAG_ARGUMENTS) || node_is(parent, "tuple") || node_is(parent, "dictionary") ||
               node_is(parent, "expression_list")) {
        append_copies(self, MUTATION_ARGUMENT, node, ", ");
    }
}
