/* Parses ARFF a line at a time: declarations up to @data, then a row per line. */
#include "formats/arff.h"

#include <math.h>
#include <string.h>

#include "base/input.h"
#include "table/number.h"
#include "table/text.h"

/* Sparse rows can describe far more cells than the file has bytes. */
#define MAX_CELLS ((size_t)200 * 1000 * 1000)

typedef struct {
    Column *declared;  /* without rows; a string attribute gathers its labels as they come */
    GHashTable *codes; /* label to code + 1 */
    bool is_string;
    GArray *cells; /* of double: the number or the code, NAN if missing */
} Attribute;

typedef struct {
    const char *path;
    TextLines lines;
    const char *at; /* in the current line */
    GString *token;
    bool quoted;
    GArray *attributes;
    size_t rows;
    GError **error;
} Parser;

static void clear_attribute(void *pointer) {
    Attribute *attribute = pointer;
    g_hash_table_unref(attribute->codes);
    column_free(attribute->declared);
    g_array_unref(attribute->cells);
}

static bool reject(const Parser *self, const char *cause) {
    return fail_at(self->error, self->path, self->lines.number, "%s", cause);
}

static bool is_space(char c) {
    return (unsigned char)c <= ' ' || c == ',';
}

static bool read_quoted(Parser *self, const char *end) {
    char quote = *self->at++;
    for (; self->at < end && *self->at != quote; self->at++) {
        char c = *self->at;
        if (c == '\\' && self->at + 1 < end) {
            c = *++self->at;
            c = (char)(c == 'n' ? '\n' : c == 't' ? '\t' : c == 'r' ? '\r' : c);
        }
        g_string_append_c(self->token, c);
    }
    return self->at++ < end || reject(self, "a quote opens and does not close on its line");
}

/* Reads a word, a quoted text or a brace. At the end of the line the token is empty and not quoted. */
static bool advance(Parser *self) {
    const char *end = self->lines.start + self->lines.length;
    while (self->at < end && is_space(*self->at)) {
        self->at++;
    }
    g_string_truncate(self->token, 0);
    self->quoted = self->at < end && (*self->at == '\'' || *self->at == '"');
    if (self->quoted) {
        return read_quoted(self, end);
    }
    const char *start = self->at;
    if (self->at < end && (*self->at == '{' || *self->at == '}')) {
        self->at++;
    } else {
        while (self->at < end && !is_space(*self->at) && !strchr("{}%", *self->at)) {
            self->at++;
        }
    }
    g_string_append_len(self->token, start, self->at - start);
    return true;
}

static bool token_is(const Parser *self, const char *word) {
    return !self->quoted && g_ascii_strcasecmp(self->token->str, word) == 0;
}

static int32_t add_label(Attribute *attribute, const char *label) {
    int32_t code = column_add_label(attribute->declared, label);
    g_hash_table_insert(attribute->codes, attribute->declared->labels->pdata[code],
                        GINT_TO_POINTER(code + 1));
    return code;
}

static bool read_labels(Parser *self, Attribute *attribute) {
    while (advance(self)) {
        if (token_is(self, "}")) {
            return true;
        }
        if (token_is(self, "")) {
            return reject(self, "the list of values lacks its closing }");
        }
        if (g_hash_table_contains(attribute->codes, self->token->str)) {
            return reject(self, "a value is listed twice; remove one");
        }
        add_label(attribute, self->token->str);
    }
    return false;
}

static bool read_declaration(Parser *self) {
    if (!advance(self)) {
        return false;
    }
    g_autofree char *name = g_strdup(self->token->str);
    if (!advance(self)) {
        return false;
    }
    bool numeric = token_is(self, "numeric") || token_is(self, "real") || token_is(self, "integer");
    bool is_string = token_is(self, "string") || token_is(self, "date");
    if (!numeric && !is_string && !token_is(self, "{")) {
        return reject(self, "expected @attribute NAME and then numeric, string, date or {a, b, ...}");
    }
    Attribute attribute = {column_new(name, numeric ? COLUMN_NUMERIC : COLUMN_NOMINAL, 0),
                           g_hash_table_new(g_str_hash, g_str_equal), is_string,
                           g_array_new(false, false, sizeof(double))};
    g_array_append_val(self->attributes, attribute);
    return numeric || is_string || read_labels(self, &attribute);
}

/* Stores the token as the current row's cell of `attribute`. */
static bool read_cell(Parser *self, Attribute *attribute) {
    double *cell = &g_array_index(attribute->cells, double, self->rows);
    const char *text = self->token->str, *name = attribute->declared->name;
    if (token_is(self, "") || token_is(self, "}")) {
        return fail_at(self->error, self->path, self->lines.number,
                       "the row has no value for \"%s\"; write ? if it is unknown", name);
    }
    if (token_is(self, "?")) {
        *cell = NAN;
        return true;
    }
    if (attribute->declared->kind == COLUMN_NUMERIC) {
        return number_parse(text, cell) || fail_at(self->error, self->path, self->lines.number,
                                                   "\"%s\" is not a number, as \"%s\" requires", text, name);
    }
    int32_t code = GPOINTER_TO_INT(g_hash_table_lookup(attribute->codes, text)) - 1;
    if (code < 0 && !attribute->is_string) {
        return fail_at(self->error, self->path, self->lines.number,
                       "\"%s\" is not among the declared values of \"%s\"", text, name);
    }
    *cell = code < 0 ? add_label(attribute, text) : code;
    return true;
}

static bool read_sparse_cells(Parser *self) {
    while (advance(self)) {
        if (token_is(self, "}")) {
            return advance(self);
        }
        guint64 index = 0;
        if (!g_ascii_string_to_unsigned(self->token->str, 10, 0, self->attributes->len - 1, &index, NULL)) {
            return reject(self, "expected the index of an attribute, counted from 0, or }");
        }
        if (!advance(self) || !read_cell(self, &g_array_index(self->attributes, Attribute, index))) {
            return false;
        }
    }
    return false;
}

static bool read_row(Parser *self) {
    if ((self->rows + 1) * self->attributes->len > MAX_CELLS) {
        return reject(self, "the table is over the limit of 200 million cells");
    }
    bool sparse = token_is(self, "{");
    for (guint i = 0; i < self->attributes->len; i++) {
        Attribute *attribute = &g_array_index(self->attributes, Attribute, i);
        /* What a sparse row leaves out is zero, or the first declared value. */
        bool has_first =
            !attribute->is_string && (!attribute->declared->labels || attribute->declared->labels->len > 0);
        double omitted = has_first ? 0 : NAN;
        g_array_append_val(attribute->cells, omitted);
        if (!sparse && (!read_cell(self, attribute) || !advance(self))) {
            return false;
        }
    }
    if (sparse && !read_sparse_cells(self)) {
        return false;
    }
    self->rows++;
    return token_is(self, "") ||
           reject(self, token_is(self, "{") ? "row weights are not supported; remove them"
                                            : "the row has more values than there are attributes");
}

static bool read_lines(Parser *self) {
    bool in_data = false;
    while (text_lines_next(&self->lines)) {
        self->at = self->lines.start;
        if (!advance(self)) {
            return false;
        }
        if (token_is(self, "") || (!in_data && token_is(self, "@relation"))) {
            continue;
        }
        if (in_data || token_is(self, "@attribute")) {
            if (!(in_data ? read_row(self) : read_declaration(self))) {
                return false;
            }
        } else if (token_is(self, "@data") && self->attributes->len > 0) {
            in_data = true;
        } else {
            return reject(self, "expected @relation, then @attribute lines, then @data");
        }
    }
    return in_data || fail_at(self->error, self->path, 0, "there is no @data line; is the file cut short?");
}

static Column *build_column(const Attribute *attribute, size_t rows) {
    const Column *declared = attribute->declared;
    const double *cells = (const double *)(void *)attribute->cells->data;
    if (attribute->is_string) {
        g_autofree const char **texts = g_new(const char *, rows);
        for (size_t row = 0; row < rows; row++) {
            texts[row] = isnan(cells[row]) ? NULL : column_label(declared, (int32_t)cells[row]);
        }
        return column_from_texts(declared->name, texts, rows);
    }
    Column *column = column_new(declared->name, declared->kind, rows);
    for (guint code = 0; declared->labels && code < declared->labels->len; code++) {
        column_add_label(column, declared->labels->pdata[code]);
    }
    for (size_t row = 0; row < rows; row++) {
        if (column->kind == COLUMN_NUMERIC) {
            column->numbers[row] = cells[row];
        } else if (!isnan(cells[row])) {
            column->codes[row] = (int32_t)cells[row];
        }
    }
    return column;
}

Table *arff_read_text(const char *path, const char *text, size_t length, GError **error) {
    g_autoptr(GString) token = g_string_new(NULL);
    g_autoptr(GArray) attributes = g_array_new(false, false, sizeof(Attribute));
    g_array_set_clear_func(attributes, clear_attribute);
    Parser parser = {.path = path, .token = token, .attributes = attributes, .error = error};
    if (!text_lines_open(&parser.lines, path, text, length, error) || !read_lines(&parser)) {
        return NULL;
    }
    Table *table = table_new(parser.rows);
    for (guint i = 0; i < attributes->len; i++) {
        table_add(table, build_column(&g_array_index(attributes, Attribute, i), parser.rows));
    }
    return table;
}

Table *arff_read(const char *path, GError **error) {
    size_t length = 0;
    g_autofree char *text = input_read_all(path, &length, error);
    return text ? arff_read_text(path, text, length, error) : NULL;
}
