/* Gathers the derived categories. Those over single values and pairs are proposed as SQL and evaluated like a
 * user's; those over phrases come with their columns, since finding the phrases has already counted them. */
#include "rules/categories/derive.h"

#include <string.h>

#include "base/random.h"
#include "rules/categories/evaluator.h"
#include "rules/categories/partition.h"
#include "rules/categories/phrases.h"
#include "rules/categories/proposals.h"
#include "spectrum/test_name.h"

enum {
    MAX_FAMILIES = 100,
    MAX_PHRASES = 1000,
    LARGE_CORPUS = 100, /* below it, long phrases and rarity are mostly chance */
};

typedef struct {
    const RawValues *raw;
    const bool *failed;
    GPtrArray *categories; /* the kept ones, and their columns */
    Table *table;
    GHashTable *fingerprints;
} Deriver;

bool derived_from_name(const Column *column) {
    return raw_is_about_name(column->name);
}

/* Equal for columns that divide the tests alike, whatever their labels; 0 for one that does not divide them.
 */
static uint64_t fingerprint(const Column *column) {
    g_autofree uint64_t *renumbered = g_new0(uint64_t, column->labels ? column->labels->len + 1 : 1);
    uint64_t hash = 0, first = 0, labels = 0;
    bool varies = false, seen = false;
    for (size_t row = 0; row < column->rows; row++) {
        if (column_is_missing(column, row)) {
            continue;
        }
        uint64_t cell = 0;
        if (column->kind == COLUMN_NUMERIC) {
            memcpy(&cell, &column->numbers[row], sizeof cell);
        } else if (!(cell = renumbered[column->codes[row]])) {
            cell = renumbered[column->codes[row]] = ++labels;
        }
        first = seen ? first : cell;
        seen = true;
        varies |= cell != first;
        hash += random_mix(cell + row * 0x9E3779B97F4A7C15U);
    }
    return varies ? hash | 1 : 0;
}

/* Takes both, and keeps them if they tell something new. */
static void keep(Deriver *self, Category *category, Column *column) {
    uint64_t print = fingerprint(column);
    if (print && g_hash_table_add(self->fingerprints, GSIZE_TO_POINTER(print))) {
        g_ptr_array_add(self->categories, category);
        table_add(self->table, column);
    } else {
        category_free(category);
        column_free(column);
    }
}

/* Empties `proposals`. */
static bool evaluate(Deriver *self, GPtrArray *proposals, GError **error) {
    if (proposals->len == 0) {
        return true;
    }
    g_autoptr(Table) table = partition_tests(proposals, "derived categories", self->raw, NULL, error);
    for (guint i = 0; table && i < proposals->len; i++) {
        keep(self, g_steal_pointer(&proposals->pdata[i]), g_steal_pointer(&table->columns->pdata[i]));
    }
    return table != NULL;
}

/* `function` is has, occurrences or largest; the column is filled from `counts` or else from `numbers`. */
static void keep_phrase(Deriver *self, const Corpus *corpus, const char *function, const char *phrase,
                        const uint32_t *counts, const double *numbers) {
    g_autofree char *sql = sql_identifier(corpus->column->name), *quoted = sql_string(phrase);
    g_autofree char *expression = g_strdup_printf("%s(%s, %s)", function, sql, quoted);
    bool whether = strcmp(function, "has") == 0;
    Category *category = category_new(whether ? CATEGORY_WHETHER : CATEGORY_VALUE, NULL, expression);
    Column *column = whether ? whether_column(category, corpus->tests)
                             : column_new(expression, COLUMN_NUMERIC, corpus->tests);
    for (size_t test = 0; test < corpus->tests; test++) {
        if (corpus->column->values[test].type != VALUE_TEXT) {
            continue;
        }
        if (whether) {
            column->codes[test] = counts[test] > 0;
        } else {
            column->numbers[test] = counts ? counts[test] : numbers[test];
        }
    }
    keep(self, category, column);
}

static void keep_rarities(Deriver *self, const Corpus *corpus) {
    static const char *const runs[] = {"token", "pair of tokens", "three tokens"};
    g_autofree char *sql = sql_identifier(corpus->column->name), *quoted = sql_string(corpus->column->name);
    for (size_t i = 0; i < G_N_ELEMENTS(runs); i++) {
        g_autofree char *name = g_strdup_printf("tests sharing the rarest %s of %s", runs[i], sql);
        g_autofree char *expression = g_strdup_printf("rarity(%s, %zu)", quoted, i + 1);
        g_autofree double *rarity = corpus_rarity(corpus, i + 1);
        Column *column = column_new(name, COLUMN_NUMERIC, corpus->tests);
        memcpy(column->numbers, rarity, corpus->tests * sizeof *rarity);
        keep(self, category_new(CATEGORY_VALUE, name, expression), column);
    }
}

static void derive_from_text(Deriver *self, const RawColumn *raw, size_t limit) {
    g_autoptr(Corpus) corpus = corpus_new(raw, self->raw->tests);
    bool large = corpus->texts >= LARGE_CORPUS;
    g_autoptr(GArray) phrases = phrases_find(corpus, large ? 6 : 3, MIN(limit, 20 + 2 * corpus->texts));
    for (guint i = 0; i < phrases->len; i++) {
        Phrase *phrase = &g_array_index(phrases, Phrase, i);
        if (phrase->counts) {
            keep_phrase(self, corpus, "has", phrase->text, phrase->counts, NULL);
        }
        if (phrase->counts && phrase->repeats) {
            keep_phrase(self, corpus, "occurrences", phrase->text, phrase->counts, NULL);
        }
        if (phrase->largest) {
            keep_phrase(self, corpus, "largest", phrase->text, NULL, phrase->largest);
        }
        g_clear_pointer(&phrase->counts, g_free);
        g_clear_pointer(&phrase->largest, g_free);
    }
    /* Among short parameters, a rare token only stands in for the value itself. */
    if (large && raw == raw_values_find(self->raw, RAW_INPUT)) {
        keep_rarities(self, corpus);
    }
}

static void derive_from_words(Deriver *self, const RawColumn *words) {
    g_autoptr(Corpus) corpus = corpus_new(words, self->raw->tests);
    g_autoptr(GArray) phrases = phrases_find(corpus, 1, MAX_PHRASES);
    for (guint i = 0; i < phrases->len; i++) {
        const Phrase *word = &g_array_index(phrases, Phrase, i);
        bool in_failing = false;
        for (size_t test = 0; word->counts && test < corpus->tests; test++) {
            in_failing |= self->failed[test] && word->counts[test] > 0;
        }
        if (in_failing) {
            keep_phrase(self, corpus, "has", word->text, word->counts, NULL);
        }
    }
}

/* One test's own name would only restate its verdict, so a family needs two members. */
static void propose_families(const Deriver *self, const RawColumn *families, GPtrArray *proposals) {
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal),
                          shared = g_hash_table_new(g_str_hash, g_str_equal);
    for (const Value *value = families->values; value < families->values + self->raw->tests; value++) {
        if (value->type == VALUE_TEXT && !g_hash_table_add(seen, (void *)value->text) &&
            !test_name_gives_verdict(value->text)) {
            g_hash_table_add(shared, (void *)value->text);
        }
    }
    for (size_t test = 0; test < self->raw->tests && proposals->len < MAX_FAMILIES; test++) {
        Value family = families->values[test];
        if (!self->failed[test] || family.type != VALUE_TEXT || !g_hash_table_remove(shared, family.text)) {
            continue;
        }
        g_autofree char *quoted = sql_string(family.text),
                        *expression = g_strconcat(RAW_FAMILY " = ", quoted, NULL);
        g_ptr_array_add(proposals, category_new(CATEGORY_WHETHER, NULL, expression));
    }
}

static bool derive_from_names(Deriver *self, GError **error) {
    const RawColumn *families = raw_values_find(self->raw, RAW_FAMILY),
                    *words = raw_values_find(self->raw, RAW_WORDS);
    if (!families || !words) {
        return true;
    }
    g_autoptr(GPtrArray) proposals = categories_new();
    propose_families(self, families, proposals);
    if (!evaluate(self, proposals, error)) {
        return false;
    }
    derive_from_words(self, words);
    return true;
}

Table *derive_categories(const RawValues *raw, const bool *failed, GPtrArray *categories, GError **error) {
    g_autoptr(Table) table = table_new(raw->tests);
    g_autoptr(GHashTable) fingerprints = g_hash_table_new(NULL, NULL);
    Deriver deriver = {
        .raw = raw, .failed = failed, .categories = categories, .table = table, .fingerprints = fingerprints};
    g_autoptr(GPtrArray) texts = g_ptr_array_new();
    g_autoptr(GPtrArray) proposals = propose_value_categories(raw, failed, texts);
    if (!evaluate(&deriver, proposals, error)) {
        return NULL;
    }
    for (guint i = 0; i < texts->len; i++) {
        derive_from_text(&deriver, texts->pdata[i], MAX_PHRASES / texts->len);
    }
    return derive_from_names(&deriver, error) ? g_steal_pointer(&table) : NULL;
}
