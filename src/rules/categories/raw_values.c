/* Holds raw values, and reads them from parameters, names and tables. */
#include "rules/categories/raw_values.h"

#include <math.h>
#include <string.h>

#include "spectrum/test_name.h"
#include "table/number.h"

/* SQLite allows 2,000 columns. Failing tests name theirs first, so those are never the ones left out. */
enum { MAX_PARAMETER_NAMES = 1000 };

bool raw_is_about_name(const char *text) {
    return strstr(text, RAW_NAME) || strstr(text, RAW_FAMILY) || strstr(text, RAW_WORDS);
}

static void free_column(void *pointer) {
    RawColumn *column = pointer;
    g_free(column->name);
    g_free(column->values);
    g_free(column);
}

RawValues *raw_values_new(size_t tests) {
    RawValues *self = g_new(RawValues, 1);
    *self = (RawValues){
        tests, g_ptr_array_new_with_free_func(free_column), g_hash_table_new(g_str_hash, g_str_equal),
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL), g_string_chunk_new(1 << 16)};
    return self;
}

void raw_values_free(RawValues *self) {
    if (!self) {
        return;
    }
    g_ptr_array_unref(self->columns);
    g_hash_table_unref(self->by_name);
    g_hash_table_unref(self->sql_names);
    g_string_chunk_free(self->strings);
    g_free(self);
}

static RawColumn *add_column(RawValues *self, const char *name) {
    g_autofree char *valid = g_strdelimit(g_utf8_make_valid(*name ? name : "unnamed", -1), "\r\n", ' ');
    g_autoptr(GString) unique = g_string_new(valid);
    while (!g_hash_table_add(self->sql_names, g_ascii_strdown(unique->str, -1))) {
        g_string_append_c(unique, '_');
    }
    RawColumn *column = g_new(RawColumn, 1);
    *column = (RawColumn){g_strdup(unique->str), g_new0(Value, self->tests)};
    g_ptr_array_add(self->columns, column);
    g_hash_table_insert(self->by_name, g_string_chunk_insert(self->strings, name), column);
    return column;
}

void raw_values_set(RawValues *self, const char *name, size_t test, Value value) {
    RawColumn *column = g_hash_table_lookup(self->by_name, name);
    column = column ? column : add_column(self, name);
    if (column->values[test].type != VALUE_ABSENT) {
        return;
    }
    if (value.type == VALUE_TEXT) {
        g_autofree char *valid = g_utf8_make_valid(value.text, -1);
        value.text = g_string_chunk_insert(self->strings, valid);
    }
    column->values[test] = value;
}

const RawColumn *raw_values_find(const RawValues *self, const char *name) {
    return g_hash_table_lookup(self->by_name, name);
}

static Value text_value(const char *text) {
    return (Value){VALUE_TEXT, .text = text};
}

static Value number_or_text(const char *text) {
    double number = 0;
    return number_parse(text, &number) ? (Value){VALUE_NUMBER, .number = number} : text_value(text);
}

void raw_values_add_table(RawValues *self, const Table *table) {
    for (size_t i = 0; i < table_width(table); i++) {
        const Column *column = table_column(table, i);
        for (size_t test = 0; test < self->tests; test++) {
            Value value = {VALUE_ABSENT, .number = 0};
            if (!column_is_missing(column, test)) {
                value = column->kind == COLUMN_NUMERIC
                            ? (Value){VALUE_NUMBER, .number = column->numbers[test]}
                            : number_or_text(column_label(column, column->codes[test]));
            }
            raw_values_set(self, column->name, test, value);
        }
    }
}

/* The contents of a string literal, with the escapes that Python, Java and C share. */
static char *unquote(const char *start, const char *end) {
    GString *text = g_string_new(NULL);
    for (const char *at = start; at < end; at++) {
        if (*at != '\\' || at + 1 == end) {
            g_string_append_c(text, *at);
            continue;
        }
        char escape = *++at;
        int digits = escape == 'x' ? 2 : escape == 'u' ? 4 : escape == 'U' ? 8 : 0;
        gunichar code = escape == 'n' ? '\n' : escape == 't' ? '\t' : escape == 'r' ? '\r' : 0;
        for (; digits > 0 && at + 1 < end && g_ascii_isxdigit(at[1]); digits--) {
            code = code * 16 + (gunichar)g_ascii_xdigit_value(*++at);
        }
        if (code != 0 || strchr("xuU", escape)) {
            g_string_append_unichar(text, code && g_unichar_validate(code) ? code : 0xFFFD);
        } else {
            g_string_append_c(text, escape);
        }
    }
    return g_string_free(text, false);
}

static void set_parameter(RawValues *self, const char *name, size_t test, const char *literal) {
    if (self->columns->len >= MAX_PARAMETER_NAMES && !raw_values_find(self, name)) {
        return;
    }
    const char *start = literal + (*literal == 'b'), *last = literal + strlen(literal) - (*literal != '\0');
    bool quoted = start < last && *start == *last && (*last == '\'' || *last == '"');
    g_autofree char *contents = quoted ? unquote(start + 1, last) : NULL;
    raw_values_set(self, name, test, quoted ? text_value(contents) : number_or_text(literal));
}

/* A command line is also taken apart, so that its operands can be compared. */
static void set_arguments(RawValues *self, size_t test, const char *command_line) {
    enum { MAX_ARGUMENTS = 16 };
    raw_values_set(self, "args", test, text_value(command_line));
    g_auto(GStrv) arguments = NULL;
    int count = 0;
    g_shell_parse_argv(command_line, &count, &arguments, NULL);
    for (int i = 0; i < MIN(count, MAX_ARGUMENTS); i++) {
        g_autofree char *name = g_strdup_printf("arg%d", i + 1);
        raw_values_set(self, name, test, number_or_text(arguments[i]));
    }
}

static void add_parameters(RawValues *self, const Test *test, size_t index) {
    for (const Parameter *parameter = test->parameters;
         test->parameters && parameter < test->parameters + test->parameter_count; parameter++) {
        if (test->parameter_count == 1 && strcmp(parameter->name, "args") == 0 &&
            !strchr("[(", *parameter->value ? *parameter->value : ' ')) {
            set_arguments(self, index, parameter->value);
        } else {
            set_parameter(self, parameter->name, index, parameter->value);
        }
    }
    g_autoptr(GPtrArray) named = test->parameter_count ? g_ptr_array_new() : test_name_parameters(test->name);
    for (guint i = 0; i < named->len; i += 2) {
        set_parameter(self, named->pdata[i], index, named->pdata[i + 1]);
    }
}

void raw_values_add_tests(RawValues *self, const Spectrum *spectrum) {
    for (int failing = 1; failing >= 0; failing--) {
        for (size_t i = 0; i < self->tests; i++) {
            if ((spectrum->tests[i].outcome == OUTCOME_FAIL) == failing) {
                add_parameters(self, &spectrum->tests[i], i);
            }
        }
    }
    for (size_t i = 0; i < self->tests; i++) {
        const char *name = spectrum->tests[i].name;
        g_autofree char *family = g_strndup(name, test_name_family(name));
        g_autofree char *words = test_name_words(name);
        raw_values_set(self, RAW_NAME, i, text_value(name));
        raw_values_set(self, RAW_FAMILY, i, text_value(family));
        raw_values_set(self, RAW_WORDS, i, text_value(words));
    }
}
