/* Puts traits and values into words, and into the source's own language.
 *
 * In a pattern, $a is the name, $b the name that it is compared with, and $v the value or character. $A and
 * $B are what is compared: the names, or their lengths. */
#include "experiment/values/traits.h"

typedef enum { WORDS, PYTHON, JAVA, C, JAVASCRIPT, DIALECTS } Dialect;

#define EVERYWHERE(pattern) pattern, pattern, pattern, pattern

static const char *const patterns[TRAIT_KINDS][DIALECTS] = {
    [TRAIT_NULL] = {"$a is $v", "$a is None", "$a == null", "!$a", "$a == null"},
    [TRAIT_NOT_NULL] = {"$a is not $n", "$a is not None", "$a != null", "$a", "$a != null"},
    [TRAIT_TYPE] = {"$a is of type $t", "isinstance($a, $t)", "$a instanceof $t"},
    [TRAIT_TRUE] = {"$a is true", "$a is True", "$a", "$a", "$a"},
    [TRAIT_FALSE] = {"$a is false", "$a is False", "!$a", "!$a", "!$a"},
    [TRAIT_CONSTANT] = {"$a is $v", "$a is $v", "$a == $v"},
    [TRAIT_EMPTY] = {"$a is empty", "len($a) == 0", "$a.isEmpty()", "!$a[0]", "$a.length === 0"},
    [TRAIT_NOT_EMPTY] = {"$a is not empty", "len($a) > 0", "!$a.isEmpty()", "$a[0]", "$a.length > 0"},
    [TRAIT_NEGATIVE] = {"$a is negative", EVERYWHERE("$a < 0")},
    [TRAIT_ZERO] = {"$a is 0", EVERYWHERE("$a == 0")},
    [TRAIT_POSITIVE] = {"$a is positive", EVERYWHERE("$a > 0")},
    [TRAIT_NOT_FINITE] = {"$a is infinite or not a number", EVERYWHERE("$a - $a != 0")},
    [TRAIT_FRACTION] = {"$a has a fraction", "$a % 1 != 0", "$a % 1 != 0", NULL, "$a % 1 !== 0"},
    [TRAIT_SAME] = {"$A equals $B", EVERYWHERE("$A == $B")},
    [TRAIT_LESS] = {"$A is less than $B", EVERYWHERE("$A < $B")},
    [TRAIT_SINGLE] = {"the length of $a is 1", "len($a) == 1"},
    [TRAIT_SEVERAL] = {"the length of $a is more than 1", "len($a) > 1"},
    [TRAIT_NON_ASCII] = {"$a has a non-ASCII character", "not $a.isascii()"},
    [TRAIT_CAPITAL] = {"$a has a capital letter", "$a != $a.lower()"},
    [TRAIT_DIGIT] = {"$a has a digit"},
    [TRAIT_AT_LEAST] = {"$a is at least $v", EVERYWHERE("$a >= $v")},
    [TRAIT_AT_MOST] = {"$a is at most $v", EVERYWHERE("$a <= $v")},
    [TRAIT_LONG] = {"the length of $a is at least $l", "len($a) >= $l"},
    [TRAIT_NUMBER] = {"$a is $v", EVERYWHERE("$a == $v")},
    [TRAIT_HAS] = {"$a contains $v", "$v in $a", "$a.contains($v)", NULL, "$a.includes($v)"},
    [TRAIT_STARTS] = {"$a starts with $v", "$a.startswith($v)", "$a.startsWith($v)", NULL,
                      "$a.startsWith($v)"},
    [TRAIT_ENDS] = {"$a ends with $v", "$a.endswith($v)", "$a.endsWith($v)", NULL, "$a.endsWith($v)"},
    [TRAIT_TEXT] = {"$a is $v", "$a == $v", "$v.equals($a)", NULL, "$a === $v"},
};

static Dialect dialect_of(SyntaxLanguage language) {
    return language == SYNTAX_PYTHON                        ? PYTHON
           : language == SYNTAX_JAVA                        ? JAVA
           : language == SYNTAX_C || language == SYNTAX_CPP ? C
                                                            : JAVASCRIPT;
}

static char *quote(const SeenValue *value, Dialect dialect) {
    GString *text = g_string_new(value->kind == VALUE_BYTES && dialect == PYTHON ? "b\"" : "\"");
    for (const char *at = value->text; *at; at = g_utf8_next_char(at)) {
        gunichar character = g_utf8_get_char(at);
        const char *special = character < 0x80 ? strchr("\\\"\t\n\r", *at) : NULL;
        if (special) {
            g_string_append_printf(text, "\\%c",
                                   *at == '\t'   ? 't'
                                   : *at == '\n' ? 'n'
                                   : *at == '\r' ? 'r'
                                                 : *at);
        } else if (!g_unichar_isprint(character) || (value->kind == VALUE_BYTES && character >= 0x80)) {
            g_string_append_printf(text, character < 0x100 && dialect != JAVA ? "\\x%02x" : "\\u%04x",
                                   character);
        } else {
            g_string_append_unichar(text, character);
        }
    }
    /* A probe sends no more than the first 80 characters. */
    bool is_cut = value->number > 80 && value->number > (double)strlen(value->text);
    return g_string_free(g_string_append(text, is_cut ? "\"..." : "\""), false);
}

char *value_literal(const SeenValue *value, SyntaxLanguage language) {
    Dialect dialect = dialect_of(language);
    switch (value->kind) {
    case VALUE_NULL:
        return g_strdup(dialect == PYTHON ? "None" : dialect == C ? "NULL" : "null");
    case VALUE_BOOLEAN:
        return g_strdup(dialect == PYTHON ? (value->number ? "True" : "False")
                                          : (value->number ? "true" : "false"));
    case VALUE_STRING:
    case VALUE_BYTES:
        return quote(value, dialect);
    case VALUE_COLLECTION:
        return g_strdup_printf("<%s of %.0f>", value->text, value->number);
    case VALUE_OBJECT:
        return g_strdup_printf("<%s>", value->text);
    default:
        return g_strdup(value->text);
    }
}

static const char *type_name(const SeenValue *value, Dialect dialect) {
    static const char kinds[] = {VALUE_BOOLEAN, VALUE_INTEGER, VALUE_REAL, VALUE_STRING, VALUE_BYTES, 0};
    static const char *const names[][2] = {{"boolean", "bool"},
                                           {"integer", "int"},
                                           {"floating point", "float"},
                                           {"String", "str"},
                                           {"byte[]", "bytes"}};
    const char *kind = strchr(kinds, (int)value->kind);
    return kind ? names[kind - kinds][dialect == PYTHON] : value->text;
}

/* Returns false where the dialect has no way to say it. */
static bool append_operand(GString *text, const Trait *trait, const SeenValue *value, Dialect dialect) {
    bool has_number = strchr("if", (int)trait->value->kind) || strchr("if", (int)trait->other->kind);
    bool is_length = has_number && !strchr("if", (int)value->kind);
    const char *before = dialect == WORDS ? (is_length ? "the length of `" : "`") : is_length ? "len(" : "";
    g_string_append_printf(text, "%s%s%s", before, value->name,
                           dialect == WORDS ? "`"
                           : is_length      ? ")"
                                            : "");
    return dialect == WORDS || dialect == PYTHON || (has_number && !is_length);
}

static char *expand(const Trait *self, Dialect dialect, SyntaxLanguage language) {
    const SeenValue *value = self->value;
    SeenValue character = {.kind = value->kind, .text = (const char[]){self->character, 0}};
    g_autofree char *literal = value_literal(self->character ? &character : value, language);
    g_autofree char *null = value_literal(&(SeenValue){.kind = VALUE_NULL}, language);
    const char *at = patterns[self->kind][dialect];
    GString *text = g_string_new(NULL);
    bool is_said = at != NULL;
    for (; is_said && *at; at++) {
        if (*at != '$') {
            g_string_append_c(text, *at);
        } else if (*++at == 'A' || *at == 'B') {
            is_said = append_operand(text, self, *at == 'A' ? value : self->other, dialect);
        } else if (*at == 'a') {
            g_string_append_printf(text, dialect == WORDS ? "`%s`" : "%s", value->name);
        } else if (*at == 'l') {
            g_string_append_printf(text, "%.0f", value->number);
        } else {
            g_string_append(text, *at == 'v'   ? literal
                                  : *at == 'n' ? null
                                               : type_name(value, dialect_of(language)));
        }
    }
    return g_string_free(text, !is_said);
}

char *trait_words(const Trait *self, SyntaxLanguage language) {
    return self->words ? g_strdup(self->words) : expand(self, WORDS, language);
}

char *trait_expression(const Trait *self, SyntaxLanguage language) {
    return expand(self, dialect_of(language), language);
}
