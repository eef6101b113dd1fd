/* Features from a line's text: what kind of statement it is, and how much there is in it to get wrong.
 * The few tokens looked for mean the same in C, C++, Java, Python and their relatives. */
#include <math.h>
#include <string.h>

#include "rank/features/features.h"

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

enum { NAME_BUCKETS = 1 << 14, MAX_NAMES = 12 };

typedef struct {
    float traits[TRAITS + 1];
    float tokens;
    uint16_t names[MAX_NAMES]; /* the hashes of the variables and functions that it mentions */
    uint8_t name_count;
    uint8_t assigned; /* one more than the place in `names` of what it assigns to, or 0 */
} Statement;

static void note_name(Statement *statement, const char *at, size_t length) {
    uint16_t hash = 0;
    for (size_t i = 0; i < length; i++) {
        hash = (uint16_t)((hash * 31 + (unsigned char)at[i]) % NAME_BUCKETS);
    }
    for (uint8_t i = 0; i < statement->name_count; i++) {
        if (statement->names[i] == hash) {
            return;
        }
    }
    if (statement->name_count < MAX_NAMES) {
        statement->names[statement->name_count++] = hash;
    }
}

static bool opens_comment(const char *at) {
    return *at == '#' || (at[0] == '/' && (at[1] == '/' || at[1] == '*'));
}

static Statement read_statement(const char *at) {
    Statement statement = {0};
    for (at += strspn(at, " \t"); *at && !opens_comment(at); at += strspn(at, " \t")) {
        size_t length = token_length(at);
        Trait trait = trait_of(at, length);
        if (trait == NAMES || trait == CALLS) {
            note_name(&statement, at, length);
        } else if (trait == ASSIGNS && !statement.assigned) {
            statement.assigned = statement.name_count;
        }
        statement.traits[trait]++;
        statement.tokens++;
        at += length;
    }
    return statement;
}

/* Shared names stand in for data flow: how much is believed of the other lines that mention what this one
 * does. */
static void add_shared_names(RankerFeatures *self, const Statement *statements) {
    const float *belief = feature_column(self, FEATURE_BELIEF);
    g_autofree double *beliefs = g_new0(double, NAME_BUCKETS);
    g_autofree float *mentions = g_new0(float, NAME_BUCKETS);
    for (uint32_t row = 0; row < self->count; row++) {
        for (uint8_t i = 0; i < statements[row].name_count; i++) {
            beliefs[statements[row].names[i]] += belief[row];
            mentions[statements[row].names[i]]++;
        }
    }
    float *mentioned = feature_add(self, "belief_in_names", NAN);
    float *assigned = feature_add(self, "belief_in_assigned", NAN);
    for (uint32_t row = 0; row < self->count; row++) {
        for (uint8_t i = 0; i < statements[row].name_count; i++) {
            uint16_t name = statements[row].names[i];
            float others = (float)(beliefs[name] - belief[row]) / mentions[name] / belief[row];
            mentioned[row] = fmaxf(mentioned[row], others);
            assigned[row] = i + 1 == statements[row].assigned ? others : assigned[row];
        }
    }
}

void add_statement_features(RankerFeatures *self) {
    const Evidence *evidence = self->analysis->evidence;
    float *columns[TRAITS];
    for (Trait trait = 0; trait < TRAITS; trait++) {
        columns[trait] = feature_add(self, trait_names[trait], NAN);
    }
    float *length = feature_add(self, "tokens", NAN);
    float *indented = feature_add(self, "indented", NAN);
    g_autofree Statement *statements = g_new0(Statement, self->count);
    for (uint32_t row = 0; row < self->count; row++) {
        const char *text =
            sources_line(evidence->sources, &evidence->spectrum->elements[self->elements[row]]);
        if (!text) {
            continue;
        }
        self->with_source++;
        statements[row] = read_statement(text);
        indented[row] = g_ascii_isspace(*text);
        length[row] = statements[row].tokens;
        for (Trait trait = 0; trait < TRAITS; trait++) {
            columns[trait][row] = statements[row].traits[trait];
        }
    }
    add_shared_names(self, statements);
}
