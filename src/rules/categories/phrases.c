/* Grows phrases a token at a time, extending only those that enough texts share. A phrase starts at a word or
 * a sign; its numbers are all alike, except that the last may be narrowed to a class. */
#include "rules/categories/phrases.h"

#include <string.h>

#include "base/random.h"

#define NO_NODE UINT32_MAX

typedef struct {
    uint32_t parent, symbol, length;
    uint32_t texts, last_text; /* how many hold it, and the last of them */
    uint64_t occurrences;
    uint64_t signature; /* equal for phrases with equal counts in every text */
    bool extend;
    uint32_t phrase; /* its place among the chosen, or NO_NODE */
} Node;

typedef struct {
    const Corpus *corpus;
    GArray *nodes;        /* node 0 is the empty phrase */
    GHashTable *children; /* by parent and symbol */
    uint32_t min_texts;
    GArray *phrases;
} Miner;

static Node *node_at(const Miner *self, uint32_t index) {
    return &g_array_index(self->nodes, Node, index);
}

static uint32_t child_of(Miner *self, uint32_t parent, uint32_t symbol) {
    /* GLib hashes the low half of a pointer. The mix is one-to-one. */
    void *key = GSIZE_TO_POINTER(random_mix((uint64_t)parent << 32 | symbol));
    uint32_t child = GPOINTER_TO_UINT(g_hash_table_lookup(self->children, key));
    if (child == 0) {
        Node node = {.parent = parent,
                     .symbol = symbol,
                     .length = node_at(self, parent)->length + 1,
                     .phrase = NO_NODE};
        child = self->nodes->len;
        g_array_append_val(self->nodes, node);
        g_hash_table_insert(self->children, key, GUINT_TO_POINTER(child));
    }
    return child;
}

typedef void (*Visit)(Miner *self, Node *node, uint32_t test, const Token *last);

/* Visits `parent` followed by `token` in every way that matches, and returns the widest. */
static uint32_t step(Miner *self, uint32_t parent, const Token *token, uint32_t test, Visit visit) {
    for (uint32_t symbol = SYMBOL_NUMBER + 1; token->classes >> symbol; symbol++) {
        if (token->classes >> symbol & 1) {
            visit(self, node_at(self, child_of(self, parent, symbol)), test, token);
        }
    }
    uint32_t child = child_of(self, parent, token->symbol);
    visit(self, node_at(self, child), test, token);
    return child;
}

static void tally(G_GNUC_UNUSED Miner *self, Node *node, uint32_t test, G_GNUC_UNUSED const Token *last) {
    node->texts += node->texts == 0 || node->last_text != test;
    node->last_text = test;
    node->occurrences++;
    node->signature += random_mix(test + 1);
}

/* Tallies all phrases of one more token. `reached` holds, per starting token, the phrase so far. */
static void grow(Miner *self, uint32_t *reached, size_t length) {
    const Corpus *corpus = self->corpus;
    uint32_t first_new = self->nodes->len;
    for (uint32_t test = 0; test < corpus->tests; test++) {
        for (size_t start = corpus->starts[test]; start < corpus->starts[test + 1]; start++) {
            bool open = reached[start] != NO_NODE && node_at(self, reached[start])->extend;
            reached[start] =
                open ? step(self, reached[start], corpus_tokens(corpus) + start + length, test, tally)
                     : NO_NODE;
        }
    }
    for (Node *node = node_at(self, first_new); node < node_at(self, self->nodes->len); node++) {
        node->extend = node->texts >= self->min_texts && node->symbol != SYMBOL_END &&
                       (node->symbol > SYMBOL_END || (node->symbol == SYMBOL_NUMBER && length > 0));
    }
}

static bool is_word(const Miner *self, uint32_t symbol) {
    const char *spelling = vocabulary_spelling(self->corpus->vocabulary, symbol);
    return symbol > SYMBOL_END && (spelling[1] || g_ascii_isalpha(*spelling));
}

/* "size <number>", "size = <number>" or "<number>" alone. */
static bool is_keyword_and_number(const Miner *self, const Node *node) {
    if (node->symbol != SYMBOL_NUMBER) {
        return false;
    }
    while (node->parent != 0) {
        node = node_at(self, node->parent);
        if (node->symbol <= SYMBOL_END || is_word(self, node->symbol) != (node->parent == 0)) {
            return false;
        }
    }
    return true;
}

static bool is_candidate(const Miner *self, const Node *node) {
    bool sign_or_class = node->length == 1 && !is_word(self, node->symbol);
    return node->texts >= self->min_texts || (sign_or_class && self->min_texts == 2);
}

/* Short phrases that divide the texts evenly are kept first. */
static double worth(const Miner *self, const Node *node) {
    size_t without = node->occurrences > node->texts || is_keyword_and_number(self, node)
                         ? self->corpus->texts
                         : self->corpus->texts - node->texts;
    return (double)MIN(node->texts, without) / (node->length * node->length * node->length);
}

typedef struct {
    uint32_t node;
    double worth;
    bool counted;
} Candidate;

static int compare_by_node(const void *a, const void *b) {
    const Candidate *x = a, *y = b;
    return (x->node > y->node) - (x->node < y->node);
}

static int compare_by_worth(const void *a, const void *b) {
    const Candidate *x = a, *y = b;
    return x->worth != y->worth ? (x->worth < y->worth ? 1 : -1) : compare_by_node(a, b);
}

static char *spell(const Miner *self, const Node *node) {
    GString *text = g_string_new(NULL);
    for (; node->length > 0; node = node_at(self, node->parent)) {
        g_string_prepend(text, vocabulary_spelling(self->corpus->vocabulary, node->symbol));
        if (node->length > 1) {
            g_string_prepend_c(text, ' ');
        }
    }
    return g_string_free(text, false);
}

static void choose(Miner *self, size_t limit) {
    g_autoptr(GArray) candidates = g_array_new(false, false, sizeof(Candidate));
    g_autoptr(GHashTable) signatures = g_hash_table_new(g_int64_hash, g_int64_equal);
    for (uint32_t index = 1; index < self->nodes->len; index++) {
        Node *node = node_at(self, index);
        if (!is_candidate(self, node)) {
            continue;
        }
        Candidate candidate = {index, worth(self, node), g_hash_table_add(signatures, &node->signature)};
        if (candidate.worth > 0 && (candidate.counted || is_keyword_and_number(self, node))) {
            g_array_append_val(candidates, candidate);
        }
    }
    g_array_sort(candidates, compare_by_worth);
    g_array_set_size(candidates, (guint)MIN(candidates->len, limit));
    g_array_sort(candidates, compare_by_node);
    for (guint i = 0; i < candidates->len; i++) {
        Candidate candidate = g_array_index(candidates, Candidate, i);
        Node *node = node_at(self, candidate.node);
        Phrase phrase = {spell(self, node), node->occurrences > node->texts,
                         candidate.counted ? g_new0(uint32_t, self->corpus->tests) : NULL,
                         is_keyword_and_number(self, node) ? g_new0(double, self->corpus->tests) : NULL};
        g_array_append_val(self->phrases, phrase);
        node->phrase = i;
        node->last_text = NO_NODE;
    }
}

static void record(Miner *self, Node *node, uint32_t test, const Token *last) {
    if (node->phrase == NO_NODE) {
        return;
    }
    Phrase *phrase = &g_array_index(self->phrases, Phrase, node->phrase);
    if (phrase->counts) {
        phrase->counts[test]++;
    }
    if (phrase->largest && (node->last_text != test || last->number > phrase->largest[test])) {
        phrase->largest[test] = last->number;
    }
    node->last_text = test;
}

static void clear_phrase(void *pointer) {
    Phrase *phrase = pointer;
    g_free(phrase->text);
    g_free(phrase->counts);
    g_free(phrase->largest);
}

GArray *phrases_find(const Corpus *corpus, size_t max_length, size_t limit) {
    g_autoptr(GArray) nodes = g_array_new(false, false, sizeof(Node));
    g_autoptr(GHashTable) children = g_hash_table_new(NULL, NULL);
    Miner miner = {corpus, nodes, children, (uint32_t)MAX(2, corpus->texts / 1000),
                   g_array_new(false, false, sizeof(Phrase))};
    g_array_set_clear_func(miner.phrases, clear_phrase);
    g_array_append_val(nodes, ((Node){.extend = true, .phrase = NO_NODE}));
    g_autofree uint32_t *reached = g_new0(uint32_t, corpus->tokens->len + 1);
    for (size_t length = 0; length < max_length; length++) {
        grow(&miner, reached, length);
    }
    choose(&miner, limit);
    for (uint32_t test = 0; test < corpus->tests; test++) {
        for (size_t start = corpus->starts[test]; start < corpus->starts[test + 1]; start++) {
            uint32_t node = 0;
            for (size_t length = 0; length < max_length && node_at(&miner, node)->extend; length++) {
                node = step(&miner, node, corpus_tokens(corpus) + start + length, test, record);
            }
        }
    }
    return miner.phrases;
}
