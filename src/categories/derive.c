/* Proposes categories. Those over single values and pairs are written as SQL and evaluated like a user's;
 * those over phrases come with their columns, since finding the phrases has already counted them. */
#include "categories/derive.h"

#include <math.h>
#include <string.h>

#include "base/random.h"
#include "categories/evaluator.h"
#include "categories/functions.h"
#include "categories/partition.h"
#include "categories/phrases.h"
#include "categories/test_name.h"
#include "table/number.h"

enum {
    MAX_VARIABLES = 120,
    MAX_PAIRS = 200,
    MAX_FIELDS = 16,
    MAX_LABELS = 24,
    MAX_LABEL_BYTES = 60,
    MAX_FAMILIES = 100,
    MAX_PHRASES = 1000,
    LARGE_CORPUS = 100, /* below it, long phrases and rarity are mostly chance */
};

/* A raw value, or one field of it. */
typedef struct {
    char *sql;
    char *as_number;      /* `sql`, guarded where it may be a text */
    const RawColumn *raw; /* that it is, or is part of */
    bool is_field;
    size_t numbers, lists, texts, others;
    bool enumerated; /* few short values */
    bool only_words; /* each a run of letters, digits and the like */
    bool repeats;    /* some value occurs twice */
} Variable;

/* In the order in which they are worth saying. */
typedef enum { TIER_KIND, TIER_SIGN, TIER_RELATION, TIER_CHARACTERS, TIER_SIZE, TIER_COUNT } Tier;

typedef struct {
    const RawValues *raw;
    const bool *failed;
    GArray *variables;
    GPtrArray *tiers[TIER_COUNT];
    GPtrArray *categories; /* the kept ones, and their columns */
    Table *table;
    GHashTable *fingerprints;
} Deriver;

static bool is_part_of_name(const char *name) {
    return strstr(name, RAW_NAME) || strstr(name, RAW_FAMILY) || strstr(name, RAW_WORDS);
}

bool derived_from_name(const Column *column) {
    return is_part_of_name(column->name);
}

static void clear_variable(void *pointer) {
    g_free(((Variable *)pointer)->sql);
    g_free(((Variable *)pointer)->as_number);
}

static bool is_word(const char *text) {
    const char *at = text;
    while (g_ascii_isalnum(*at) || *at == '_' || *at == '-') {
        at++;
    }
    return at > text && !*at;
}

/* Takes `sql`. */
static void add_variable(Deriver *self, char *sql, const RawColumn *raw, const Value *values) {
    Variable variable = {
        .sql = sql, .raw = raw, .is_field = values != raw->values, .enumerated = true, .only_words = true};
    g_autoptr(GHashTable) distinct = g_hash_table_new(g_str_hash, g_str_equal);
    for (const Value *value = values; value < values + self->raw->tests; value++) {
        const char *kind = value_kind(*value);
        variable.numbers += value->type == VALUE_NUMBER;
        if (value->type != VALUE_TEXT) {
            continue;
        }
        bool list = strcmp(kind, "list") == 0;
        *(list ? &variable.lists : strcmp(kind, "text") == 0 ? &variable.texts : &variable.others) += 1;
        variable.enumerated &=
            strlen(value->text) <= MAX_LABEL_BYTES && g_hash_table_size(distinct) < MAX_LABELS;
        variable.only_words = variable.only_words && is_word(value->text);
        variable.repeats |= variable.enumerated && !g_hash_table_add(distinct, (void *)value->text);
    }
    bool mixed = variable.lists + variable.texts + variable.others > 0;
    variable.as_number = g_strdup_printf(mixed ? "number(%s)" : "%s", sql);
    g_array_append_val(self->variables, variable);
}

/* Where every text is a few fields, mostly numbers, each position is a value of its own. */
static void add_fields(Deriver *self, const RawColumn *raw, const char *sql) {
    size_t tests = self->raw->tests, widest = 0, fields = 0, numbers = 0;
    g_autoptr(GStringChunk) strings = g_string_chunk_new(4096);
    g_autofree Value *values = g_new0(Value, MAX_FIELDS * tests);
    for (size_t test = 0; test < tests; test++) {
        const char *at = raw->values[test].type == VALUE_TEXT ? raw->values[test].text : "";
        for (size_t field = 0; *(at += strspn(at, FIELD_SEPARATORS)); field++, fields++) {
            if (field == MAX_FIELDS) {
                return;
            }
            size_t length = strcspn(at, FIELD_SEPARATORS);
            const char *text = g_string_chunk_insert_len(strings, at, (gssize)length);
            double number = 0;
            bool numeric = number_parse(text, &number);
            values[field * tests + test] =
                numeric ? (Value){VALUE_NUMBER, .number = number} : (Value){VALUE_TEXT, .text = text};
            numbers += numeric;
            widest = MAX(widest, field + 1);
            at += length;
        }
    }
    for (size_t field = 0; numbers * 2 >= fields && field < widest; field++) {
        add_variable(self, g_strdup_printf("field(%s, %zu)", sql, field + 1), raw, values + field * tests);
    }
}

static bool some_failing_test_has(const Deriver *self, const RawColumn *a, const RawColumn *b) {
    for (size_t test = 0; test < self->raw->tests; test++) {
        if (self->failed[test] && a->values[test].type != VALUE_ABSENT &&
            b->values[test].type != VALUE_ABSENT) {
            return true;
        }
    }
    return false;
}

static void find_variables(Deriver *self) {
    for (guint i = 0; i < self->raw->columns->len && self->variables->len < MAX_VARIABLES; i++) {
        const RawColumn *raw = self->raw->columns->pdata[i];
        if (is_part_of_name(raw->name) || !some_failing_test_has(self, raw, raw)) {
            continue;
        }
        char *sql = sql_identifier(raw->name);
        add_variable(self, sql, raw, raw->values);
        if (raw == raw_values_find(self->raw, RAW_INPUT)) {
            add_fields(self, raw, sql);
        }
    }
}

/* Fills in `pattern`, whose every $ stands for `sql`. */
static char *expand(const char *pattern, const char *sql) {
    GString *text = g_string_new(pattern);
    g_string_replace(text, "$", sql, 0);
    return g_string_free(text, false);
}

static void propose(Deriver *self, Tier tier, CategoryKind kind, const char *name, const char *pattern,
                    const char *sql) {
    g_autofree char *full_name = name ? expand(name, sql) : NULL, *expression = expand(pattern, sql);
    g_ptr_array_add(self->tiers[tier], category_new(kind, full_name, expression));
}

/* A choice for each of the `operators` between `a` and `b`. */
static void propose_comparison(Deriver *self, Tier tier, const char *a, const char *operators,
                               const char *b) {
    g_autofree char *name = g_strdup_printf("%s against %s", a, b);
    Category *category = category_new(CATEGORY_CHOICES, name, NULL);
    g_auto(GStrv) each = g_strsplit(operators, " ", -1);
    for (char **sign = each; *sign; sign++) {
        g_autofree char *expression = g_strdup_printf("%s %s %s", a, *sign, b);
        category_add_choice(category, NULL, expression);
    }
    g_ptr_array_add(self->tiers[tier], category);
}

static void propose_for_text(Deriver *self, const char *sql) {
    static const char *const traits[][2] = {
        {"$ has a non-ASCII character", "$ regexp '[^\\x00-\\x7f]'"},
        {"$ starts or ends with a space", "$ regexp '\\A[ \\t]|[ \\t]\\z'"},
        {"$ has a space", "instr($, ' ') > 0"},
        {"$ has a tab", "instr($, char(9)) > 0"},
        {"$ has a line break", "instr($, char(10)) > 0"},
        {"$ has a carriage return", "instr($, char(13)) > 0"},
        {"$ ends with a line break", "substr($, -1) = char(10)"},
        {"$ has an empty line", "instr($, char(10, 10)) > 0"},
        {"$ has a capital letter", "$ regexp '\\p{Lu}'"},
        {"$ has a letter", "$ regexp '\\pL'"},
        {"$ has a digit", "$ regexp '[0-9]'"},
    };
    propose_comparison(self, TIER_SIGN, sql, "= !=", "''");
    for (size_t i = 0; i < G_N_ELEMENTS(traits); i++) {
        propose(self, TIER_CHARACTERS, CATEGORY_WHETHER, traits[i][0], traits[i][1], sql);
    }
    propose(self, TIER_SIZE, CATEGORY_VALUE, NULL, "length($)", sql);
}

/* A text that takes the same few words again and again is a keyword: its spelling is of no interest. */
static bool is_free_text(const Variable *variable) {
    return variable->texts > 0 && !variable->is_field &&
           !(variable->only_words && variable->enumerated && variable->repeats && variable->texts > 8);
}

static void propose_for_variable(Deriver *self, const Variable *variable) {
    const char *sql = variable->sql;
    propose(self, TIER_KIND, CATEGORY_VALUE, NULL, "kind($)", sql);
    if (variable->numbers == 0 && variable->enumerated && variable->repeats) {
        propose(self, variable->only_words ? TIER_KIND : TIER_CHARACTERS, CATEGORY_VALUE, NULL, "$", sql);
    }
    if (variable->numbers > 0) {
        propose_comparison(self, TIER_SIGN, variable->as_number, "< = >", "0");
        propose(self, TIER_CHARACTERS, CATEGORY_WHETHER, "$ has a fraction", "$ != round($)",
                variable->as_number);
        propose(self, TIER_SIZE, CATEGORY_VALUE, NULL, "$", variable->as_number);
    }
    if (variable->lists > 0) {
        g_autofree char *items = expand("items($)", sql);
        propose_comparison(self, TIER_SIGN, items, "= >", "0");
        propose(self, TIER_SIZE, CATEGORY_VALUE, NULL, "$", items);
    }
    if (is_free_text(variable)) {
        propose_for_text(self, sql);
    }
}

/* What a number would be compared with: an index with a length, say. NULL if there is nothing. */
static char *magnitude_of(const Variable *variable) {
    if (variable->numbers > 0) {
        return g_strdup(variable->as_number);
    }
    return variable->lists > 0      ? expand("items($)", variable->sql)
           : is_free_text(variable) ? expand("length($)", variable->sql)
                                    : NULL;
}

/* Neighbours first, since there may be too many pairs. */
static void propose_relations(Deriver *self) {
    const Variable *variables = (const Variable *)(void *)self->variables->data;
    for (guint distance = 1; distance < self->variables->len; distance++) {
        for (guint i = 0; i + distance < self->variables->len && self->tiers[TIER_RELATION]->len < MAX_PAIRS;
             i++) {
            const Variable *a = &variables[i], *b = &variables[i + distance];
            if (a->is_field != b->is_field || !some_failing_test_has(self, a->raw, b->raw)) {
                continue;
            }
            if (a->numbers == 0 && b->numbers == 0) {
                propose_comparison(self, TIER_RELATION, a->sql, "= !=", b->sql);
            }
            g_autofree char *x = magnitude_of(a), *y = magnitude_of(b);
            if (x && y) {
                propose_comparison(self, a->numbers && b->numbers ? TIER_RELATION : TIER_SIZE, x, "< = >", y);
            }
        }
    }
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
    if (large) {
        keep_rarities(self, corpus);
    }
}

static void derive_from_texts(Deriver *self) {
    g_autoptr(GPtrArray) texts = g_ptr_array_new();
    for (guint i = 0; i < self->variables->len; i++) {
        const Variable *variable = &g_array_index(self->variables, Variable, i);
        if (is_free_text(variable) || (variable->lists > 0 && !variable->is_field)) {
            g_ptr_array_add(texts, (void *)variable->raw);
        }
    }
    for (guint i = 0; i < texts->len; i++) {
        derive_from_text(self, texts->pdata[i], MAX_PHRASES / texts->len);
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
        g_autofree char *quoted = sql_string(family.text), *expression = expand(RAW_FAMILY " = $", quoted);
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
    g_autoptr(GArray) variables = g_array_new(false, false, sizeof(Variable));
    g_array_set_clear_func(variables, clear_variable);
    Deriver deriver = {.raw = raw,
                       .failed = failed,
                       .variables = variables,
                       .categories = categories,
                       .table = table,
                       .fingerprints = fingerprints};
    for (Tier tier = 0; tier < TIER_COUNT; tier++) {
        deriver.tiers[tier] = categories_new();
    }
    find_variables(&deriver);
    for (guint i = 0; i < variables->len; i++) {
        propose_for_variable(&deriver, &g_array_index(variables, Variable, i));
    }
    propose_relations(&deriver);
    g_autoptr(GPtrArray) proposals = categories_new();
    for (Tier tier = 0; tier < TIER_COUNT; tier++) {
        g_ptr_array_extend_and_steal(proposals, deriver.tiers[tier]);
    }
    if (!evaluate(&deriver, proposals, error)) {
        return NULL;
    }
    derive_from_texts(&deriver);
    return derive_from_names(&deriver, error) ? g_steal_pointer(&table) : NULL;
}
