/* Features from a line's text: what kind of statement it is, and how much there is in it to get wrong.
 * The few tokens looked for mean the same in C, C++, Java, Python and their relatives. */
#include <math.h>
#include <string.h>

#include "localize/auto/features.h"

typedef enum {
    DECIDES,
    LOOPS,
    RETURNS,
    THROWS,
    DECLARES,
    ASSIGNS,
    COMPARES,
    COMPUTES,
    CONNECTS,
    NUMBERS,
    CALLS,
    INDEXES,
    STRINGS,
    NAMES,
    TRAITS
} Trait;

static const char *const trait_names[TRAITS] = {"decides", "loops",    "returns",  "throws",   "declares",
                                                "assigns", "compares", "computes", "connects", "numbers",
                                                "calls",   "indexes",  "strings",  "names"};

static const struct {
    const char *token;
    Trait trait;
} tokens[] = {
    {"if", DECIDES},       {"elif", DECIDES},       {"switch", DECIDES},  {"?", DECIDES},
    {"for", LOOPS},        {"while", LOOPS},        {"return", RETURNS},  {"yield", RETURNS},
    {"throw", THROWS},     {"raise", THROWS},       {"assert", THROWS},   {"def", DECLARES},
    {"class", DECLARES},   {"import", DECLARES},    {"static", DECLARES}, {"public", DECLARES},
    {"private", DECLARES}, {"protected", DECLARES}, {"case", DECLARES},   {"try", DECLARES},
    {"catch", DECLARES},   {"except", DECLARES},    {"=", ASSIGNS},       {"+=", ASSIGNS},
    {"-=", ASSIGNS},       {"*=", ASSIGNS},         {"|=", ASSIGNS},      {"++", ASSIGNS},
    {"--", ASSIGNS},       {"==", COMPARES},        {"!=", COMPARES},     {"<", COMPARES},
    {">", COMPARES},       {"<=", COMPARES},        {">=", COMPARES},     {"is", COMPARES},
    {"+", COMPUTES},       {"-", COMPUTES},         {"*", COMPUTES},      {"/", COMPUTES},
    {"%", COMPUTES},       {"<<", COMPUTES},        {">>", COMPUTES},     {"&", COMPUTES},
    {"|", COMPUTES},       {"^", COMPUTES},         {"&&", CONNECTS},     {"||", CONNECTS},
    {"!", CONNECTS},       {"and", CONNECTS},       {"or", CONNECTS},     {"not", CONNECTS},
    {"true", NUMBERS},     {"false", NUMBERS},      {"True", NUMBERS},    {"False", NUMBERS},
    {"[", INDEXES},
};

static bool is_word_character(char c) {
    return g_ascii_isalnum(c) || c == '_';
}

static size_t token_length(const char *at) {
    size_t length = 1;
    if (*at == '"' || *at == '\'') {
        while (at[length] && at[length] != *at) {
            length += at[length] == '\\' && at[length + 1] ? 2 : 1;
        }
        return length + (at[length] != '\0');
    }
    while (is_word_character(*at) && is_word_character(at[length])) {
        length++;
    }
    return strchr("+-*/%<>=!&|", *at) && at[1] && strchr("+-<>=&|", at[1]) ? 2 : length;
}

/* TRAITS where the token shows none. */
static Trait trait_of(const char *at, size_t length) {
    for (size_t i = 0; i < G_N_ELEMENTS(tokens); i++) {
        if (*tokens[i].token == *at && strncmp(tokens[i].token, at, length) == 0 &&
            !tokens[i].token[length]) {
            return tokens[i].trait;
        }
    }
    if (is_word_character(*at)) {
        return g_ascii_isdigit(*at) ? NUMBERS : at[length] == '(' ? CALLS : NAMES;
    }
    return *at == '"' || *at == '\'' ? STRINGS : TRAITS;
}

void add_statement_features(RankerFeatures *self) {
    const Evidence *evidence = self->analysis->evidence;
    float *columns[TRAITS];
    for (Trait trait = 0; trait < TRAITS; trait++) {
        columns[trait] = feature_add(self, trait_names[trait], NAN);
    }
    float *length = feature_add(self, "tokens", NAN);
    float *indented = feature_add(self, "indented", NAN);
    for (uint32_t row = 0; row < self->count; row++) {
        const char *at = sources_line(evidence->sources, &evidence->spectrum->elements[self->elements[row]]);
        if (!at) {
            continue;
        }
        indented[row] = g_ascii_isspace(*at);
        float counts[TRAITS + 1] = {0};
        length[row] = 0;
        while (*(at += strspn(at, " \t")) && *at != '#' &&
               !(at[0] == '/' && (at[1] == '/' || at[1] == '*'))) {
            size_t size = token_length(at);
            counts[trait_of(at, size)]++;
            length[row]++;
            at += size;
        }
        for (Trait trait = 0; trait < TRAITS; trait++) {
            columns[trait][row] = counts[trait];
        }
    }
}
