/* Regular expressions, phrases and literals for SQL. A NULL argument gives NULL. */
#include "rules/categories/functions.h"

#include <math.h>
#include <string.h>

#include "rules/categories/corpus.h"
#include "table/number.h"

enum { MAX_RARITY_LENGTH = 8 };

struct Functions {
    const RawValues *raw;
    size_t test;
    Vocabulary *vocabulary;
    GString *text; /* the last that was split, since many phrases are matched against each */
    GArray *tokens;
    GHashTable *phrases, *regexes, *rarities; /* by their source */
};

static const char *text_of(sqlite3_value *value) {
    return (const char *)sqlite3_value_text(value);
}

static void report(sqlite3_context *context, GError *error) {
    sqlite3_result_error(context, error->message, -1);
    g_error_free(error);
}

/* "text REGEXP pattern" calls regexp(pattern, text). */
static void sql_regexp(sqlite3_context *context, G_GNUC_UNUSED int count, sqlite3_value **arguments) {
    Functions *self = sqlite3_user_data(context);
    const char *pattern = text_of(arguments[0]), *text = text_of(arguments[1]);
    if (!pattern || !text || !g_utf8_validate(pattern, -1, NULL) || !g_utf8_validate(text, -1, NULL)) {
        return;
    }
    GError *error = NULL;
    GRegex *regex = g_hash_table_lookup(self->regexes, pattern);
    if (!regex && (regex = g_regex_new(pattern, G_REGEX_MULTILINE, 0, &error))) {
        g_hash_table_insert(self->regexes, g_strdup(pattern), regex);
    }
    bool found = regex && g_regex_match_full(regex, text, -1, 0, 0, NULL, &error);
    if (error) {
        report(context, error);
    } else {
        sqlite3_result_int(context, found);
    }
}

static bool match(sqlite3_context *context, sqlite3_value **arguments, Matches *matches) {
    Functions *self = sqlite3_user_data(context);
    if (sqlite3_value_type(arguments[0]) != SQLITE_TEXT || !text_of(arguments[1])) {
        return false;
    }
    const char *text = text_of(arguments[0]), *source = text_of(arguments[1]);
    if (strcmp(text, self->text->str) != 0) {
        g_string_assign(self->text, text);
        tokens_append(g_array_set_size(self->tokens, 0), self->vocabulary, text);
    }
    GArray *phrase = g_hash_table_lookup(self->phrases, source);
    if (!phrase) {
        g_hash_table_insert(self->phrases, g_strdup(source), phrase = phrase_parse(self->vocabulary, source));
    }
    *matches = phrase_match(phrase, self->tokens);
    return true;
}

static void sql_has(sqlite3_context *context, G_GNUC_UNUSED int count, sqlite3_value **arguments) {
    Matches matches;
    if (match(context, arguments, &matches)) {
        sqlite3_result_int(context, matches.count > 0);
    }
}

static void sql_occurrences(sqlite3_context *context, G_GNUC_UNUSED int count, sqlite3_value **arguments) {
    Matches matches;
    if (match(context, arguments, &matches)) {
        sqlite3_result_int64(context, (sqlite3_int64)matches.count);
    }
}

static void sql_largest(sqlite3_context *context, G_GNUC_UNUSED int count, sqlite3_value **arguments) {
    Matches matches;
    if (match(context, arguments, &matches)) {
        sqlite3_result_double(context, matches.largest);
    }
}

/* Takes the name of a raw value, not the value, because it compares this test with all the others. */
static void sql_rarity(sqlite3_context *context, G_GNUC_UNUSED int count, sqlite3_value **arguments) {
    Functions *self = sqlite3_user_data(context);
    const RawColumn *column = NULL;
    for (guint i = 0; i < self->raw->columns->len; i++) {
        if (g_strcmp0(((const RawColumn *)self->raw->columns->pdata[i])->name, text_of(arguments[0])) == 0) {
            column = self->raw->columns->pdata[i];
        }
    }
    int length = sqlite3_value_int(arguments[1]);
    if (!column || length < 1 || length > MAX_RARITY_LENGTH) {
        sqlite3_result_error(context,
                             "rarity takes a value's name in single quotes, and a length from 1 to 8", -1);
        return;
    }
    g_autofree char *key = g_strdup_printf("%d %s", length, column->name);
    double *rarity = g_hash_table_lookup(self->rarities, key);
    if (!rarity) {
        g_autoptr(Corpus) corpus = corpus_new(column, self->raw->tests);
        g_hash_table_insert(self->rarities, g_steal_pointer(&key),
                            rarity = corpus_rarity(corpus, (size_t)length));
    }
    sqlite3_result_double(context, rarity[self->test]); /* SQLite turns NAN into NULL */
}

static bool is_list(const char *text) {
    const char *brackets = *text ? strchr("[]{}()", *text) : NULL;
    return brackets && strchr("[{(", *text) && text[strlen(text) - 1] == brackets[1];
}

const char *value_kind(Value value) {
    static const char *const nones[] = {"None", "null", "NULL", "nullptr", NULL};
    static const char *const booleans[] = {"True", "False", "true", "false", NULL};
    if (value.type != VALUE_TEXT) {
        return value.type == VALUE_NUMBER ? "number" : NULL;
    }
    if (g_strv_contains(nones, value.text)) {
        return "none";
    }
    return g_strv_contains(booleans, value.text) ? "boolean" : is_list(value.text) ? "list" : "text";
}

static bool is_number(sqlite3_value *value) {
    return sqlite3_value_type(value) == SQLITE_INTEGER || sqlite3_value_type(value) == SQLITE_FLOAT;
}

static void sql_kind(sqlite3_context *context, G_GNUC_UNUSED int count, sqlite3_value **arguments) {
    if (sqlite3_value_type(arguments[0]) == SQLITE_NULL) {
        return;
    }
    Value value = {is_number(arguments[0]) ? VALUE_NUMBER : VALUE_TEXT, .text = NULL};
    value.text = text_of(arguments[0]);
    sqlite3_result_text(context, value.text ? value_kind(value) : "text", -1, SQLITE_STATIC);
}

static void sql_number(sqlite3_context *context, G_GNUC_UNUSED int count, sqlite3_value **arguments) {
    double number = 0;
    if (is_number(arguments[0])) {
        sqlite3_result_value(context, arguments[0]);
    } else if (text_of(arguments[0]) && number_parse(text_of(arguments[0]), &number)) {
        sqlite3_result_double(context, number);
    }
}

static void sql_text(sqlite3_context *context, G_GNUC_UNUSED int count, sqlite3_value **arguments) {
    if (sqlite3_value_type(arguments[0]) == SQLITE_TEXT &&
        strcmp(value_kind((Value){VALUE_TEXT, .text = text_of(arguments[0])}), "text") == 0) {
        sqlite3_result_value(context, arguments[0]);
    }
}

static void sql_items(sqlite3_context *context, G_GNUC_UNUSED int count, sqlite3_value **arguments) {
    const char *text = text_of(arguments[0]);
    if (!text || !is_list(text)) {
        return;
    }
    int items = 0, depth = 0;
    bool in_item = false;
    char quote = 0;
    for (const char *at = text + 1; at[0] && at[1]; at++) {
        if (quote) {
            quote = (char)(*at == quote ? 0 : quote);
            at += *at == '\\';
        } else if (*at == ',' && depth == 0) {
            in_item = false;
        } else if (*at != ' ') {
            items += !in_item;
            in_item = true;
            quote = (char)(*at == '\'' || *at == '"' ? *at : 0);
            depth += (strchr("[{(", *at) != NULL) - (strchr("]})", *at) != NULL);
        }
    }
    sqlite3_result_int(context, items);
}

static void sql_field(sqlite3_context *context, G_GNUC_UNUSED int count, sqlite3_value **arguments) {
    const char *at = text_of(arguments[0]);
    size_t length = 0;
    for (int i = sqlite3_value_int(arguments[1]); at && *at && i > 0; i--) {
        at += length + strspn(at + length, FIELD_SEPARATORS);
        length = strcspn(at, FIELD_SEPARATORS);
    }
    if (length == 0) {
        return;
    }
    g_autofree char *field = g_strndup(at, length);
    double number = 0;
    if (number_parse(field, &number)) {
        sqlite3_result_double(context, number);
    } else {
        sqlite3_result_text(context, field, -1, SQLITE_TRANSIENT);
    }
}

Functions *functions_new(sqlite3 *database, const RawValues *raw) {
    static const struct {
        const char *name;
        int arguments;
        void (*call)(sqlite3_context *, int, sqlite3_value **);
    } functions[] = {
        {"regexp", 2, sql_regexp},   {"has", 2, sql_has},       {"occurrences", 2, sql_occurrences},
        {"largest", 2, sql_largest}, {"rarity", 2, sql_rarity}, {"kind", 1, sql_kind},
        {"number", 1, sql_number},   {"items", 1, sql_items},   {"field", 2, sql_field},
        {"text", 1, sql_text},
    };
    Functions *self = g_new(Functions, 1);
    *self = (Functions){
        .raw = raw,
        .vocabulary = vocabulary_new(),
        .text = g_string_new(NULL),
        .tokens = g_array_new(false, false, sizeof(Token)),
        .phrases = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_array_unref),
        .regexes = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_regex_unref),
        .rarities = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free),
    };
    for (size_t i = 0; i < G_N_ELEMENTS(functions); i++) {
        sqlite3_create_function(database, functions[i].name, functions[i].arguments, SQLITE_UTF8, self,
                                functions[i].call, NULL, NULL);
    }
    return self;
}

void functions_free(Functions *self) {
    if (!self) {
        return;
    }
    vocabulary_free(self->vocabulary);
    g_string_free(self->text, true);
    g_array_unref(self->tokens);
    g_hash_table_unref(self->phrases);
    g_hash_table_unref(self->regexes);
    g_hash_table_unref(self->rarities);
    g_free(self);
}

void functions_set_test(Functions *self, size_t test) {
    self->test = test;
}
