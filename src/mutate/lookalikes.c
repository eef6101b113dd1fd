/* Finds what the author may have meant instead. Most fixes are made of code that the file already holds, and
 * that is near the slip or spelt much like it. */
#include <math.h>

#include "mutate/site.h"

enum { LONGEST_LOOKALIKE = 80 };

/* Code so many lines away counts half as much as code on the same line. */
#define HALF_DISTANCE 8.0F

/* A variable that is given a value and never read was probably meant to be used. */
#define UNREAD_WEIGHT 0.8F

typedef struct {
    const SyntaxNode *node;
    float score;
} Scored;

/* The share of the longer spelling that the two have in common at their starts and ends. */
static float shared_spelling(const SyntaxNode *a, const SyntaxNode *b) {
    uint32_t a_length = a->end - a->start;
    uint32_t b_length = b->end - b->start;
    uint32_t head = 0;
    uint32_t tail = 0;
    while (head < MIN(a_length, b_length) && a->text[head] == b->text[head]) {
        head++;
    }
    while (head + tail < MIN(a_length, b_length) &&
           a->text[a_length - 1 - tail] == b->text[b_length - 1 - tail]) {
        tail++;
    }
    return (float)(head + tail) / (float)MAX(a_length, b_length);
}

static int compare_scores(const void *left, const void *right) {
    const Scored *a = left, *b = right;
    return (a->score < b->score) - (a->score > b->score);
}

bool is_unread_before(const SyntaxNode *node, const SyntaxNode *other) {
    return other < node && variable_is_unread(other);
}

static bool is_favoured(const Site *self, const SyntaxNode *other) {
    return variable_is_unread(other) || site_is_named(self, other);
}

GPtrArray *lookalikes_of(const Site *self, const SyntaxNode *node, const SyntaxNode *scope, Likeness is_alike,
                         unsigned most) {
    GPtrArray *chosen = g_ptr_array_new();
    if (!scope) {
        return chosen;
    }
    g_autoptr(GArray) scored = g_array_new(false, false, sizeof(Scored));
    NODE_EACH (other, scope) {
        if (other->line == other->last_line && other->end > other->start &&
            other->end - other->start <= LONGEST_LOOKALIKE && is_alike(node, other) &&
            !node_same_text(node, other)) {
            float nearness = HALF_DISTANCE / (HALF_DISTANCE + fabsf((float)other->line - (float)node->line));
            g_array_append_val(scored, ((Scored){other, nearness + shared_spelling(node, other) +
                                                            (float)is_favoured(self, other)}));
        }
    }
    g_array_sort(scored, compare_scores);
    for (guint i = 0; i < scored->len && chosen->len < most; i++) {
        const SyntaxNode *other = g_array_index(scored, Scored, i).node;
        bool is_new = true;
        for (guint k = 0; k < chosen->len; k++) {
            is_new &= !node_same_text(chosen->pdata[k], other);
        }
        if (is_new) {
            g_ptr_array_add(chosen, (void *)other);
        }
    }
    return chosen;
}

void site_replace_with_lookalikes(Site *self, MutationKind kind, float weight, const SyntaxNode *node,
                                  const SyntaxNode *scope, Likeness is_alike, unsigned most) {
    g_autoptr(GPtrArray) others = lookalikes_of(self, node, scope, is_alike, most);
    for (guint i = 0; i < others->len; i++) {
        float own = variable_is_unread(others->pdata[i]) ? MAX(weight, UNREAD_WEIGHT) : weight;
        site_replace(self, kind, own * 2 / (float)(i + 2), node, site_text(self, others->pdata[i]));
    }
}
