/* A statement that is missing here but stands elsewhere in the file, often in a function much like this one:
 * a call, an assignment, or a short `if`. */
#include <math.h>
#include <string.h>

#include "mutate/site.h"

enum { STATEMENTS_BORROWED = 10, MOST_LINES = 5 };

/* A statement so many lines away counts half as much as one on the same line. */
#define HALF_DISTANCE 8.0F

/* The weight of a statement whose fit is 1, such as one that precedes the same statement elsewhere. */
#define USUAL_WEIGHT 0.35F

typedef struct {
    const SyntaxNode *statement;
    float before, after; /* how well it would fit on each side of the site's statement */
} Loan;

static bool is_borrowable(const SyntaxNode *other) {
    bool is_short_if = node_is(other, "if_statement") && !node_field(other, "alternative");
    return (statement_has_effect_only(other) || is_short_if) && other->last_line - other->line < MOST_LINES &&
           node_enclosing(other, TAG_FUNCTION);
}

static const SyntaxNode *statement_before(const SyntaxNode *statement) {
    const SyntaxNode *before = NULL;
    for (const SyntaxNode *other = node_child(node_parent(statement), 0); other && other < statement;
         other = node_next(other)) {
        before = node_has(other, TAG_DOCSTRING) ? NULL : other;
    }
    return before;
}

static bool holds_text(const SyntaxNode *code, const SyntaxNode *part) {
    return memmem(code->text, code->end - code->start, part->text, part->end - part->start) != NULL;
}

static Loan assess(const Site *self, const SyntaxNode *node, const SyntaxNode *other) {
    const SyntaxNode *home = node_enclosing(other, TAG_FUNCTION);
    const SyntaxNode *before = statement_before(node), *others_before = statement_before(other);
    bool both_open = !before && !others_before && node_has(node_parent(node), TAG_BODY) &&
                     node_has(node_parent(other), TAG_BODY);
    float fit = 0.5F * HALF_DISTANCE / (HALF_DISTANCE + fabsf((float)other->line - (float)node->line)) +
                0.1F + 0.8F * site_is_named(self, other) +
                0.5F * (home != self->function &&
                        node_same_text(definition_name(home), definition_name(self->function)));
    float share = holds_text(self->function, other) ? 0.5F : 1;
    return (Loan){other,
                  share * (fit + 0.5F * both_open + (float)node_same_text(node_next(other), node) +
                           (float)(before && node_same_text(before, others_before))),
                  share * (fit + (float)node_same_text(others_before, node))};
}

static int compare_loans(const void *left, const void *right) {
    const Loan *a = left, *b = right;
    return (a->before + a->after < b->before + b->after) - (a->before + a->after > b->before + b->after);
}

/* The best first. What the file does in several places is the likelier to be wanted in one more. */
static GArray *find_loans(const Site *self, const SyntaxNode *node) {
    GArray *loans = g_array_new(false, false, sizeof(Loan));
    g_autoptr(GHashTable) places = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    NODE_EACH (other, self->tree->root) {
        if (!node_has(other, TAG_STATEMENT) || !is_borrowable(other) || node_contains(other, node) ||
            other == node_next(node) || node_next(other) == node) {
            continue;
        }
        Loan loan = assess(self, node, other);
        g_autofree char *text = node_text(other);
        guint place = GPOINTER_TO_UINT(g_hash_table_lookup(places, text));
        if (place) {
            Loan *known = &g_array_index(loans, Loan, place - 1);
            known->before = fmaxf(known->before, loan.before) + 0.2F / (1 + known->before);
            known->after = fmaxf(known->after, loan.after) + 0.2F / (1 + known->after);
        } else {
            g_array_append_val(loans, loan);
            g_hash_table_insert(places, g_steal_pointer(&text), GUINT_TO_POINTER(loans->len));
        }
    }
    g_array_sort(loans, compare_loans);
    return loans;
}

void mutate_by_borrowing(Site *self, const SyntaxNode *node) {
    const char *margin = site_insertion_margin(self, node);
    g_autoptr(GArray) loans = margin ? find_loans(self, node) : NULL;
    for (guint i = 0, taken = 0; loans && i < loans->len && taken < STATEMENTS_BORROWED; i++) {
        Loan loan = g_array_index(loans, Loan, i);
        if (code_fits_at(node, loan.statement)) {
            float weight = USUAL_WEIGHT * 4 / (float)(4 + taken++);
            site_insert_around(self, node, weight * loan.before, weight * loan.after,
                               statement_moved(self, loan.statement, margin));
        }
    }
}
