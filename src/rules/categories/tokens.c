/* Splits texts into tokens and matches phrases against them. */
#include "rules/categories/tokens.h"

#include <math.h>
#include <string.h>

#include "table/number.h"

static const char *const class_spellings[] = {"<number>",   "<negative>", "<zero>",
                                              "<positive>", "<fraction>", "<smaller>",
                                              "<same>",     "<larger>",   "<end>"};

struct Vocabulary {
    GPtrArray *spellings;
    GHashTable *symbols;
    GString *scratch;
};

static uint32_t intern(Vocabulary *self, const char *spelling) {
    void *symbol = NULL;
    if (g_hash_table_lookup_extended(self->symbols, spelling, NULL, &symbol)) {
        return GPOINTER_TO_UINT(symbol);
    }
    char *copy = g_strdup(spelling);
    g_hash_table_insert(self->symbols, copy, GUINT_TO_POINTER(self->spellings->len));
    g_ptr_array_add(self->spellings, copy);
    return self->spellings->len - 1;
}

Vocabulary *vocabulary_new(void) {
    Vocabulary *self = g_new(Vocabulary, 1);
    *self = (Vocabulary){g_ptr_array_new_with_free_func(g_free), g_hash_table_new(g_str_hash, g_str_equal),
                         g_string_new(NULL)};
    for (size_t i = 0; i < G_N_ELEMENTS(class_spellings); i++) {
        intern(self, class_spellings[i]);
    }
    return self;
}

void vocabulary_free(Vocabulary *self) {
    if (!self) {
        return;
    }
    g_hash_table_unref(self->symbols);
    g_ptr_array_unref(self->spellings);
    g_string_free(self->scratch, true);
    g_free(self);
}

const char *vocabulary_spelling(const Vocabulary *self, uint32_t symbol) {
    return self->spellings->pdata[symbol];
}

static bool is_word_part(char c) {
    return g_ascii_isalnum(c) || c == '_' || (unsigned char)c >= 0x80;
}

static const char *skip_digits(const char *at) {
    while (g_ascii_isdigit(*at)) {
        at++;
    }
    return at;
}

/* The end of the number at `start`, or `start`. */
static const char *skip_number(const char *start, bool may_have_sign) {
    const char *at = start + (may_have_sign && (*start == '-' || *start == '+'));
    if (!g_ascii_isdigit(*at)) {
        return start;
    }
    at = skip_digits(at);
    if (*at == '.' && g_ascii_isdigit(at[1])) {
        at = skip_digits(at + 1);
    }
    const char *exponent = *at == 'e' || *at == 'E' ? at + 1 + (at[1] == '-' || at[1] == '+') : at;
    return g_ascii_isdigit(*exponent) ? skip_digits(exponent) : at;
}

/* An option such as --dry-run is one word. */
static const char *skip_word(const char *start, bool may_be_option) {
    const char *at = start;
    size_t dashes = may_be_option && *at == '-' ? 1 + (at[1] == '-') : 0;
    bool option = dashes > 0 && g_ascii_isalpha(at[dashes]);
    while (is_word_part(*at) || (option && *at == '-')) {
        at++;
    }
    return at == start ? start + 1 : at;
}

static Token number_token(double number, double previous) {
    uint32_t classes = 1U << SYMBOL_NUMBER;
    classes |= 1U << (number < 0 ? SYMBOL_NEGATIVE : number > 0 ? SYMBOL_POSITIVE : SYMBOL_ZERO);
    classes |= number != floor(number) ? 1U << SYMBOL_FRACTION : 0;
    if (!isnan(previous)) {
        classes |= 1U << (number < previous   ? SYMBOL_SMALLER
                          : number > previous ? SYMBOL_LARGER
                                              : SYMBOL_SAME);
    }
    return (Token){SYMBOL_NUMBER, classes, number};
}

/* Reads the token at `*cursor`, which is not blank. `previous` is the last number on the line, or NAN. */
static Token read_token(Vocabulary *vocabulary, const char **cursor, char before, double previous) {
    const char *start = *cursor;
    const char *end = skip_number(start, !is_word_part(before) && before != ')');
    bool numeric = end != start;
    *cursor = numeric ? end : skip_word(start, g_ascii_isspace(before));
    g_string_append_len(g_string_truncate(vocabulary->scratch, 0), start, *cursor - start);
    double number = 0;
    if (numeric && number_parse(vocabulary->scratch->str, &number)) {
        return number_token(number, previous);
    }
    return (Token){.symbol = intern(vocabulary, vocabulary->scratch->str)};
}

void tokens_append(GArray *tokens, Vocabulary *vocabulary, const char *text) {
    static const Token end_of_line = {.symbol = SYMBOL_END};
    bool line_open = false;
    double previous = NAN;
    for (const char *at = text; *at && at - text < TOKENS_MAX_BYTES;) {
        if (*at == '\n' && line_open) {
            g_array_append_val(tokens, end_of_line);
            line_open = false;
            previous = NAN;
        }
        if (g_ascii_isspace(*at)) {
            at++;
            continue;
        }
        Token token = read_token(vocabulary, &at, (char)(at > text ? at[-1] : ' '), previous);
        previous = token.symbol == SYMBOL_NUMBER ? token.number : previous;
        g_array_append_val(tokens, token);
        line_open = true;
    }
    if (line_open) {
        g_array_append_val(tokens, end_of_line);
    }
}

/* In a phrase, a class of numbers is its own symbol, and a literal number has `classes` set. */
GArray *phrase_parse(Vocabulary *vocabulary, const char *phrase) {
    GArray *parts = g_array_new(false, false, sizeof(Token));
    for (const char *at = phrase; *at;) {
        Token part = {.symbol = 0};
        while (part.symbol <= SYMBOL_END && !g_str_has_prefix(at, class_spellings[part.symbol])) {
            part.symbol++;
        }
        if (g_ascii_isspace(*at)) {
            at++;
            continue;
        }
        if (part.symbol <= SYMBOL_END) {
            at += strlen(class_spellings[part.symbol]);
        } else {
            part = read_token(vocabulary, &at, (char)(at > phrase ? at[-1] : ' '), NAN);
        }
        g_array_append_val(parts, part);
    }
    return parts;
}

static inline bool part_matches(const Token *part, const Token *token) {
    if (part->symbol >= SYMBOL_END) {
        return part->symbol == token->symbol;
    }
    return (token->classes >> part->symbol & 1) && (!part->classes || part->number == token->number);
}

Matches phrase_match(const GArray *phrase, const GArray *tokens) {
    const Token *parts = (const Token *)(void *)phrase->data, *text = (const Token *)(void *)tokens->data;
    Matches matches = {0};
    for (size_t start = 0; phrase->len > 0 && start + phrase->len <= tokens->len; start++) {
        size_t length = 0;
        while (length < phrase->len && part_matches(&parts[length], &text[start + length])) {
            length++;
        }
        if (length < phrase->len) {
            continue;
        }
        double last = text[start + length - 1].number;
        matches.largest = matches.count++ ? MAX(matches.largest, last) : last;
    }
    return matches;
}
