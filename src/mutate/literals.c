/* Another number, truth value or text: a neighbouring one, one from nearby, or one that the failing tests
 * name. */
#include <string.h>

#include "mutate/site.h"

/* Only the first few hints are paired with each other, since the pairs grow as their square. */
enum { HINTS_USED = 4, LITERALS_BORROWED = 3, LONGEST_TEXT = 200 };

static bool is_same_sort(const SyntaxNode *node, const SyntaxNode *other) {
    return other->kind_id == node->kind_id && !node_has(node_parent(other), TAG_DOCSTRING | TAG_IMPORT) &&
           node_has(node_enclosing(other, TAG_THROW), TAG_THROW) ==
               node_has(node_enclosing(node, TAG_THROW), TAG_THROW);
}

static bool is_hinted(const GPtrArray *hints, const char *text) {
    return g_ptr_array_find_with_equal_func((GPtrArray *)hints, text, g_str_equal, NULL);
}

static void mutate_number(Site *self, const SyntaxNode *node) {
    const char *own = site_text(self, node);
    char *suffix;
    int64_t value = g_ascii_strtoll(own, &suffix, 10);
    if (strspn(suffix, "uUlL") == strlen(suffix) && value < INT32_MAX && value > INT32_MIN) {
        site_replace(self, MUTATION_LITERAL, 0.8F, node,
                     site_format(self, "%jd%s", (intmax_t)value + 1, suffix));
        site_replace(self, MUTATION_LITERAL, value ? 0.8F : 0.4F, node,
                     site_format(self, "%jd%s", (intmax_t)value - 1, suffix));
    }
    site_replace(self, MUTATION_LITERAL, 0.2F, node, "0");
    site_replace(self, MUTATION_LITERAL, 0.15F, node, "1");
    site_replace_with_lookalikes(self, MUTATION_LITERAL, 0.2F, node, self->tree->root, is_same_sort,
                                 LITERALS_BORROWED);
    const GPtrArray *numbers = self->hints.numbers;
    for (guint i = 0; i < MIN(numbers->len, HINTS_USED); i++) {
        site_replace(self, MUTATION_LITERAL, is_hinted(numbers, own) ? 0.8F : 0.15F, node, numbers->pdata[i]);
    }
}

/* Replaces each occurrence of `old` between the quotes, one at a time. */
static void replace_within(Site *self, float weight, const SyntaxNode *node, const char *old,
                           const char *new) {
    const char *text = site_text(self, node);
    size_t quote = strcspn(text, "\"'`/");
    for (const char *at = text + quote; *old && *at && (at = strstr(at + 1, old)) && at[strlen(old)];) {
        site_replace(self, MUTATION_LITERAL, weight, node,
                     site_format(self, "%.*s%s%s", (int)(at - text), text, new, at + strlen(old)));
        weight *= 0.8F;
    }
}

/* Where the test got `seen` for `wanted`, the words in which the two differ may stand in this text. */
static void carry_over_difference(Site *self, const SyntaxNode *node, const char *seen, const char *wanted) {
    size_t head = 0;
    size_t seen_end = strlen(seen);
    size_t wanted_end = strlen(wanted);
    while (seen[head] && seen[head] == wanted[head]) {
        head++;
    }
    while (seen_end > head && wanted_end > head && seen[seen_end - 1] == wanted[wanted_end - 1]) {
        seen_end--;
        wanted_end--;
    }
    /* With some of what comes before or after, which also places an insertion. */
    static const size_t contexts[][2] = {{2, 2}, {1, 0}, {0, 1}, {0, 0}};
    for (size_t i = 0; i < G_N_ELEMENTS(contexts); i++) {
        size_t from = head - MIN(head, contexts[i][0]);
        const char *old = site_keep(self, g_strndup(seen + from, seen_end - from + contexts[i][1]));
        const char *new = site_keep(self, g_strndup(wanted + from, wanted_end - from + contexts[i][1]));
        if (g_utf8_validate(old, -1, NULL) && g_utf8_validate(new, -1, NULL)) {
            replace_within(self, strlen(old) > 2 ? 1 : 0.4F, node, old, new);
        }
    }
}

static void mutate_pattern(Site *self, const SyntaxNode *node) {
    static const char *const slips[][2] = {{"+", "*"}, {"*", "+"},    {"$", "\\Z"},  {"?", ""},  {"^", ""},
                                           {"$", ""},  {".*", ".*?"}, {".+", ".+?"}, {")", ")?"}};
    for (size_t i = 0; i < G_N_ELEMENTS(slips); i++) {
        if (self->tree->language == SYNTAX_PYTHON || !strchr(slips[i][1], '\\')) {
            replace_within(self, 0.3F, node, slips[i][0], slips[i][1]);
        }
    }
}

static void mutate_text(Site *self, const SyntaxNode *node) {
    const GPtrArray *texts = self->hints.texts;
    guint count = MIN(texts->len, HINTS_USED);
    for (guint i = 0; i < count * count; i++) {
        if (i / count != i % count) {
            carry_over_difference(self, node, texts->pdata[i / count], texts->pdata[i % count]);
        }
    }
    /* The wording of an error seldom decides a test, and then the hints name it. */
    for (guint i = 0; node_enclosing(node, TAG_THROW) && i < MIN(self->hints.messages->len, 2); i++) {
        site_replace(self, MUTATION_LITERAL, 0.8F, node,
                     site_fill(self, "\"$\"", self->hints.messages->pdata[i]));
    }
    if (node_enclosing(node, TAG_THROW)) {
        return;
    }
    const char *own = site_text(self, node);
    if (strpbrk(own, "\\[^$") && strpbrk(own, "+*?$")) {
        mutate_pattern(self, node);
    }
    site_replace_with_lookalikes(self, MUTATION_LOOKALIKE, 0.25F, node, self->tree->root, is_same_sort,
                                 LITERALS_BORROWED);
    if (*own == '"' || (*own == '\'' && !self->dialect->has_types)) {
        site_replace(self, MUTATION_LITERAL, 0.1F, node, site_format(self, "%c%c", *own, *own));
        for (guint i = 0; i < count; i++) {
            if (!strchr(texts->pdata[i], *own)) {
                site_replace(self, MUTATION_LITERAL, 0.15F, node,
                             site_format(self, "%c%s%c", *own, (char *)texts->pdata[i], *own));
            }
        }
    }
}

static void replace_with_defaults(Site *self, const SyntaxNode *node, float weight) {
    for (int i = 0; self->dialect->defaults[i]; i++) {
        site_replace(self, MUTATION_LITERAL, weight * 3 / (float)(i + 3), node, self->dialect->defaults[i]);
    }
}

/* A list that is written out has an item too many, or lacks a variable that nothing reads or a text that the
 * failing tests name. */
static void mutate_list(Site *self, const SyntaxNode *list) {
    const SyntaxNode *last = node_child(list, 0);
    for (const SyntaxNode *next; (next = node_next(last)); last = next) {
        site_replace_bytes(self, MUTATION_LITERAL, 0.15F, last->start, next->start, "");
        if (!node_next(next) && node_child(list, 2)) {
            site_replace_bytes(self, MUTATION_LITERAL, 0.15F, last->end, next->end, "");
        }
    }
    g_autoptr(GPtrArray) unread =
        lookalikes_of(self, list, last ? self->function : NULL, is_unread_before, LITERALS_BORROWED);
    for (guint i = 0; i < unread->len; i++) {
        site_replace(self, MUTATION_LITERAL, 0.8F, last,
                     site_format(self, "%s, %s", site_text(self, last), site_text(self, unread->pdata[i])));
    }
    for (guint i = 0; node_has(last, TAG_STRING) && i < MIN(self->hints.texts->len, 2 * HINTS_USED); i++) {
        const char *text = self->hints.texts->pdata[i];
        char quote = last->text[last->end - last->start - 1];
        if (!strchr(text, quote)) {
            site_replace(self, MUTATION_LITERAL, 0.5F, last,
                         site_format(self, "%s, %c%s%c", site_text(self, last), quote, text, quote));
        }
    }
}

void mutate_literals(Site *self, const SyntaxNode *node) {
    const SyntaxNode *parent = node_parent(node);
    if (node_has(node, TAG_NUMBER)) {
        mutate_number(self, node);
    } else if (node_has(node, TAG_BOOLEAN) && !node_has(node, TAG_CONDITION)) {
        bool is_true = g_ascii_tolower(*node->text) == 't';
        bool is_capital = g_ascii_isupper(*node->text);
        site_replace(self, MUTATION_LITERAL, 1, node,
                     is_true      ? (is_capital ? "False" : "false")
                     : is_capital ? "True"
                                  : "true");
    } else if (node_has(node, TAG_STRING) && node->end - node->start <= LONGEST_TEXT) {
        mutate_text(self, node);
    } else if (node_is(node, "tuple") || node_is(node, "list") || node_is(node, "set") ||
               node_is(node, "array") || node_is(node, "expression_list")) {
        mutate_list(self, node);
    }
    bool is_plain = node_has(node, TAG_NULL | TAG_BOOLEAN | TAG_NUMBER) ||
                    (node_has(node, TAG_STRING) && node->end - node->start == 2);
    if (!self->dialect->has_types && is_plain && !node_has(parent, TAG_BINARY | TAG_UNARY | TAG_INDEX)) {
        replace_with_defaults(self, node, node_has(node, TAG_NULL) ? 0.3F : 0.1F);
    }
}
