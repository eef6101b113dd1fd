/* Looks at what kinds of value each raw column holds, and writes the categories that suit them. */
#include "rules/categories/proposals.h"

#include <string.h>

#include "base/bits.h"
#include "rules/categories/evaluator.h"
#include "rules/categories/functions.h"
#include "table/number.h"

enum {
    MAX_VARIABLES = 120,
    MAX_PAIRS = 200,
    MAX_SUMS = 36,
    MAX_FIELDS = 16,
    MAX_LABELS = 24,
    MAX_LABEL_BYTES = 60
};

/* A raw value, or one field of it. */
typedef struct {
    char *sql;
    char *as_number, *as_text; /* `sql`, guarded where it may be something else */
    const RawColumn *raw;      /* that it is, or is part of */
    uint64_t *failing;         /* the failing tests that have `raw`, as bits */
    bool is_field;
    bool is_expectation; /* what the test should get, which says little about when it fails */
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
} Proposer;

static void clear_variable(void *pointer) {
    g_free(((Variable *)pointer)->sql);
    g_free(((Variable *)pointer)->failing);
    g_free(((Variable *)pointer)->as_number);
    g_free(((Variable *)pointer)->as_text);
}

static bool is_word(const char *text) {
    const char *at = text;
    while (g_ascii_isalnum(*at) || *at == '_' || *at == '-') {
        at++;
    }
    return at > text && !*at;
}

static uint64_t *failing_tests_with(const Proposer *self, const RawColumn *raw) {
    uint64_t *tests = g_new0(uint64_t, bits_words(self->raw->tests));
    for (size_t test = 0; test < self->raw->tests; test++) {
        if (self->failed[test] && raw->values[test].type != VALUE_ABSENT) {
            bits_set(tests, test);
        }
    }
    return tests;
}

/* Takes `sql`. */
static void add_variable(Proposer *self, char *sql, const RawColumn *raw, const Value *values) {
    Variable variable = {
        .sql = sql, .raw = raw, .is_field = values != raw->values, .enumerated = true, .only_words = true};
    variable.failing = failing_tests_with(self, raw);
    variable.is_expectation =
        g_regex_match_simple("^(expect|want|exp$|output$|result$)", raw->name, G_REGEX_CASELESS, 0);
    size_t numerals = 0;
    g_autoptr(GHashTable) distinct = g_hash_table_new(g_str_hash, g_str_equal);
    for (const Value *value = values; value < values + self->raw->tests; value++) {
        const char *kind = value_kind(*value);
        variable.numbers += value->type == VALUE_NUMBER;
        if (value->type != VALUE_TEXT) {
            continue;
        }
        double number = 0;
        numerals += number_parse(value->text, &number);
        bool list = strcmp(kind, "list") == 0;
        *(list ? &variable.lists : strcmp(kind, "text") == 0 ? &variable.texts : &variable.others) += 1;
        variable.enumerated &=
            strlen(value->text) <= MAX_LABEL_BYTES && g_hash_table_size(distinct) < MAX_LABELS;
        variable.only_words = variable.only_words && is_word(value->text);
        variable.repeats |= variable.enumerated && !g_hash_table_add(distinct, (void *)value->text);
    }
    bool mixed = variable.lists + variable.texts + variable.others > 0;
    variable.as_number = g_strdup_printf(mixed ? "number(%s)" : "%s", sql);
    if (numerals == variable.texts) { /* numbers given as strings */
        variable.numbers += numerals;
        variable.texts = 0;
    }
    variable.as_text =
        g_strdup_printf(variable.numbers + variable.lists + variable.others > 0 ? "text(%s)" : "%s", sql);
    g_array_append_val(self->variables, variable);
}

/* Where every text is a few fields, mostly numbers, each position is a value of its own. */
static void add_fields(Proposer *self, const RawColumn *raw, const char *sql) {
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

static bool some_failing_test_has(const Proposer *self, const Variable *a, const Variable *b) {
    return bits_count_common(a->failing, b->failing, bits_words(self->raw->tests)) > 0;
}

static void find_variables(Proposer *self) {
    for (guint i = 0; i < self->raw->columns->len && self->variables->len < MAX_VARIABLES; i++) {
        const RawColumn *raw = self->raw->columns->pdata[i];
        g_autofree uint64_t *failing = failing_tests_with(self, raw);
        if (raw_is_about_name(raw->name) || bits_count(failing, bits_words(self->raw->tests)) == 0) {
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

/* `name` is expanded with `shown`, and `pattern` with `sql`. */
static void propose(Proposer *self, Tier tier, CategoryKind kind, const char *name, const char *shown,
                    const char *pattern, const char *sql) {
    g_autofree char *full_name = expand(name, shown), *expression = expand(pattern, sql);
    g_ptr_array_add(self->tiers[tier],
                    category_new(kind, strcmp(full_name, expression) != 0 ? full_name : NULL, expression));
}

/* A choice for each of the `operators` between `a` and `b`. */
static void propose_comparison(Proposer *self, Tier tier, const char *a, const char *operators,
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

static void propose_for_text(Proposer *self, const Variable *variable) {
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
    propose_comparison(self, TIER_SIGN, variable->sql, "= !=", "''");
    for (size_t i = 0; i < G_N_ELEMENTS(traits); i++) {
        propose(self, TIER_CHARACTERS, CATEGORY_WHETHER, traits[i][0], variable->sql, traits[i][1],
                variable->as_text);
    }
    propose(self, TIER_SIZE, CATEGORY_VALUE, "length($)", variable->sql, "length($)", variable->as_text);
}

/* A text that takes the same few words again and again is a keyword: its spelling is of no interest. */
static bool is_free_text(const Variable *variable) {
    return variable->texts > 0 && !variable->is_field && !variable->is_expectation &&
           !(variable->only_words && variable->enumerated && variable->repeats && variable->texts > 8);
}

static void propose_for_variable(Proposer *self, const Variable *variable) {
    const char *sql = variable->sql;
    propose(self, TIER_KIND, CATEGORY_VALUE, "kind($)", sql, "kind($)", sql);
    if (variable->numbers == 0 && variable->enumerated && variable->repeats) {
        propose(self, variable->only_words ? TIER_KIND : TIER_CHARACTERS, CATEGORY_VALUE, "$", sql, "$", sql);
    } else if (variable->others > 0) {
        propose(self, TIER_KIND, CATEGORY_WHETHER, "$ is true", sql, "lower($) = 'true'", sql);
    }
    if (variable->numbers > 0) {
        propose_comparison(self, TIER_SIGN, variable->as_number, "< = >", "0");
        propose(self, TIER_CHARACTERS, CATEGORY_WHETHER, "$ has a fraction", sql, "$ != round($)",
                variable->as_number);
        propose(self, TIER_SIZE, CATEGORY_VALUE, "$", sql, "$", variable->as_number);
    }
    if (variable->lists > 0) {
        g_autofree char *items = expand("items($)", sql);
        propose_comparison(self, TIER_SIGN, items, "= >", "0");
        propose(self, TIER_SIZE, CATEGORY_VALUE, "$", items, "$", items);
    }
    if (is_free_text(variable)) {
        propose_for_text(self, variable);
    }
}

/* What a number would be compared with: an index with a length, say. NULL if there is nothing. */
static char *magnitude_of(const Variable *variable) {
    if (variable->numbers > 0) {
        return g_strdup(variable->as_number);
    }
    return variable->lists > 0      ? expand("items($)", variable->sql)
           : is_free_text(variable) ? expand("length($)", variable->as_text)
                                    : NULL;
}

/* Neighbours first, since there may be too many pairs. */
static void propose_relations(Proposer *self) {
    const Variable *variables = (const Variable *)(void *)self->variables->data;
    for (guint distance = 1; distance < self->variables->len; distance++) {
        for (guint i = 0; i + distance < self->variables->len && self->tiers[TIER_RELATION]->len < MAX_PAIRS;
             i++) {
            const Variable *a = &variables[i], *b = &variables[i + distance];
            if (a->is_field != b->is_field || a->is_expectation || b->is_expectation ||
                !some_failing_test_has(self, a, b)) {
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

/* Bounds often involve three neighbours: an offset and a length against a size. */
static void propose_sums(Proposer *self) {
    const Variable *variables = (const Variable *)(void *)self->variables->data;
    for (guint first = 0, count = 0; first + 2 < self->variables->len && count < MAX_SUMS; first++) {
        const Variable *three = variables + first;
        bool numeric = some_failing_test_has(self, &three[0], &three[2]);
        for (size_t i = 0; i < 3; i++) {
            numeric &= three[i].numbers > 0 && !three[i].is_expectation;
        }
        for (size_t whole = 3; numeric && whole-- > 0; count++) {
            g_autofree char *sum =
                g_strdup_printf("%s + %s", three[whole == 0].as_number, three[whole == 2 ? 1 : 2].as_number);
            propose_comparison(self, TIER_SIZE, sum, "< = >", three[whole].as_number);
        }
    }
}

GPtrArray *propose_value_categories(const RawValues *raw, const bool *failed, GPtrArray *texts) {
    g_autoptr(GArray) variables = g_array_new(false, false, sizeof(Variable));
    g_array_set_clear_func(variables, clear_variable);
    Proposer proposer = {raw, failed, variables};
    for (Tier tier = 0; tier < TIER_COUNT; tier++) {
        proposer.tiers[tier] = categories_new();
    }
    find_variables(&proposer);
    for (guint i = 0; i < variables->len; i++) {
        const Variable *variable = &g_array_index(variables, Variable, i);
        propose_for_variable(&proposer, variable);
        if (is_free_text(variable) ||
            (variable->lists > 0 && !variable->is_field && !variable->is_expectation)) {
            g_ptr_array_add(texts, (void *)variable->raw);
        }
    }
    propose_relations(&proposer);
    propose_sums(&proposer);
    GPtrArray *proposals = categories_new();
    for (Tier tier = 0; tier < TIER_COUNT; tier++) {
        g_ptr_array_extend_and_steal(proposals, proposer.tiers[tier]);
    }
    return proposals;
}
