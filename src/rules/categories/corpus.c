/* Tokenises the texts of a raw column together, and measures how unusual each is among them. */
#include "rules/categories/corpus.h"

#include <math.h>

#include "base/random.h"

Corpus *corpus_new(const RawColumn *column, size_t tests) {
    Corpus *self = g_new(Corpus, 1);
    *self = (Corpus){column,
                     tests,
                     0,
                     vocabulary_new(),
                     g_array_new(false, false, sizeof(Token)),
                     g_new0(size_t, tests + 1)};
    for (size_t test = 0; test < tests; test++) {
        if (column->values[test].type == VALUE_TEXT) {
            tokens_append(self->tokens, self->vocabulary, column->values[test].text);
            self->texts++;
        }
        self->starts[test + 1] = self->tokens->len;
    }
    return self;
}

void corpus_free(Corpus *self) {
    if (!self) {
        return;
    }
    vocabulary_free(self->vocabulary);
    g_array_unref(self->tokens);
    g_free(self->starts);
    g_free(self);
}

double *corpus_rarity(const Corpus *self, size_t length) {
    const Token *tokens = corpus_tokens(self);
    const size_t *starts = self->starts;
    size_t count = self->tests;
    typedef struct {
        uint32_t texts, last_text;
    } Run;
    g_autoptr(GHashTable) run_numbers = g_hash_table_new(NULL, NULL); /* keyed by a 64-bit hash */
    g_autoptr(GArray) runs = g_array_new(false, true, sizeof(Run));
    g_autofree uint32_t *run_at = g_new(uint32_t, starts[count] + 1);
    for (uint32_t text = 0; text < count; text++) {
        for (size_t at = starts[text]; at + length <= starts[text + 1]; at++) {
            uint64_t hash = 0;
            for (size_t i = 0; i < length; i++) {
                hash = random_mix(hash + tokens[at + i].symbol + 1);
            }
            guint number = GPOINTER_TO_UINT(g_hash_table_lookup(run_numbers, GSIZE_TO_POINTER(hash)));
            if (number == 0) {
                number = g_array_set_size(runs, runs->len + 1)->len;
                g_hash_table_insert(run_numbers, GSIZE_TO_POINTER(hash), GUINT_TO_POINTER(number));
            }
            Run *run = &g_array_index(runs, Run, run_at[at] = number - 1);
            run->texts += run->texts == 0 || run->last_text != text;
            run->last_text = text;
        }
    }
    double *rarity = g_new(double, count + 1);
    for (size_t text = 0; text < count; text++) {
        rarity[text] = self->column->values[text].type == VALUE_TEXT ? (double)self->texts : NAN;
        for (size_t at = starts[text]; at + length <= starts[text + 1]; at++) {
            rarity[text] = MIN(rarity[text], g_array_index(runs, Run, run_at[at]).texts);
        }
    }
    return rarity;
}
