/* Runs the expressions of categories in SQLite. Each test's raw values are bound as the one row of a
 * subquery, so nothing is stored, and many expressions share one statement. */
#include "rules/categories/evaluator.h"

#include <math.h>
#include <string.h>

#include "rules/categories/functions.h"

enum { EXPRESSIONS_PER_STATEMENT = 1000, MAX_VALUE_BYTES = 64 << 20 };

struct Evaluator {
    const char *path;
    const RawValues *raw;
    sqlite3 *database;
    Functions *functions;
    GPtrArray *choices;    /* of all the categories */
    GPtrArray *used;       /* the raw columns that they may mention */
    char *source;          /* the FROM clause */
    GPtrArray *statements; /* each for EXPRESSIONS_PER_STATEMENT choices */
    Value *results;
};

char *sql_identifier(const char *name) {
    bool plain = !g_ascii_isdigit(*name) && !sqlite3_keyword_check(name, (int)strlen(name));
    for (const char *at = name; *at; at++) {
        plain &= g_ascii_isalnum(*at) || *at == '_';
    }
    if (plain) {
        return g_strdup(name);
    }
    g_autoptr(GString) doubled = g_string_new(name);
    g_string_replace(doubled, "\"", "\"\"", 0);
    return g_strdup_printf("\"%s\"", doubled->str);
}

char *sql_string(const char *text) {
    g_autoptr(GString) quoted = g_string_new(text);
    g_string_replace(quoted, "'", "''", 0);
    g_string_replace(quoted, "\n", "' || char(10) || '", 0);
    g_string_replace(quoted, "\r", "' || char(13) || '", 0);
    return g_strdup_printf("'%s'", quoted->str);
}

/* A recursive query need not end. */
static int authorize(G_GNUC_UNUSED void *data, int action, G_GNUC_UNUSED const char *a,
                     G_GNUC_UNUSED const char *b, G_GNUC_UNUSED const char *c, G_GNUC_UNUSED const char *d) {
    return action == SQLITE_SELECT || action == SQLITE_READ || action == SQLITE_FUNCTION ? SQLITE_OK
                                                                                         : SQLITE_DENY;
}

static const char *expression_of(const Evaluator *self, size_t index) {
    const Choice *choice = self->choices->pdata[index];
    return choice->expression ? choice->expression : "NULL";
}

static void find_used_columns(Evaluator *self) {
    g_autoptr(GString) mentions = g_string_new(NULL);
    for (guint i = 0; i < self->choices->len; i++) {
        g_string_append_printf(mentions, "%s\n", expression_of(self, i));
    }
    g_string_ascii_down(mentions);
    g_string_replace(mentions, "\"\"", "\"", 0);
    GString *source = g_string_new("FROM (SELECT 0");
    for (guint i = 0; i < self->raw->columns->len; i++) {
        RawColumn *column = self->raw->columns->pdata[i];
        g_autofree char *lower = g_ascii_strdown(column->name, -1),
                        *identifier = sql_identifier(column->name);
        if (strstr(mentions->str, lower) || strstr(lower, "\"\"")) {
            g_ptr_array_add(self->used, column);
            g_string_append_printf(source, ", ?%u AS %s", self->used->len, identifier);
        }
    }
    self->source = g_string_free(g_string_append_c(source, ')'), false);
}

/* The statement for choices [first, end), or NULL. */
static sqlite3_stmt *prepare(const Evaluator *self, size_t first, size_t end) {
    g_autoptr(GString) sql = g_string_new("SELECT ");
    for (size_t i = first; i < end; i++) {
        g_string_append_printf(sql, "%s(%s\n)", i > first ? "," : "", expression_of(self, i));
    }
    g_string_append(sql, self->source);
    sqlite3_stmt *statement = NULL;
    sqlite3_prepare_v2(self->database, sql->str, -1, &statement, NULL);
    if (statement && (size_t)sqlite3_column_count(statement) == end - first) {
        return statement;
    }
    sqlite3_finalize(statement);
    return NULL;
}

static bool reject(const Evaluator *self, size_t index, const char *cause, GError **error) {
    enum { NAMES_SHOWN = 20 };
    g_autoptr(GString) advice = g_string_new(NULL);
    const GPtrArray *columns = self->raw->columns;
    for (guint i = 0; g_str_has_prefix(cause, "no such column") && i < MIN(columns->len, NAMES_SHOWN); i++) {
        g_string_append_printf(advice, "%s%s", i ? ", " : "; put a text in single quotes, or use one of: ",
                               ((const RawColumn *)columns->pdata[i])->name);
    }
    const Choice *choice = self->choices->pdata[index];
    return fail_at(error, self->path, choice->line, "cannot evaluate %s: %s%s", expression_of(self, index),
                   cause, advice->str);
}

/* As a WHERE clause, an expression can neither be an aggregate nor slip in a second result. */
static bool check(const Evaluator *self, size_t index, GError **error) {
    g_autofree char *sql = g_strdup_printf("SELECT 0 %s WHERE CASE WHEN %s\nTHEN 1 END", self->source,
                                           expression_of(self, index));
    sqlite3_stmt *statement = NULL;
    const char *rest = NULL;
    if (sqlite3_prepare_v2(self->database, sql, -1, &statement, &rest) != SQLITE_OK) {
        return reject(self, index, sqlite3_errmsg(self->database), error);
    }
    sqlite3_finalize(statement);
    return !*rest || reject(self, index, "it is more than one expression", error);
}

static void finalize(void *statement) {
    sqlite3_finalize(statement);
}

Evaluator *evaluator_new(const GPtrArray *categories, const char *path, const RawValues *raw,
                         GError **error) {
    g_autoptr(Evaluator) self = g_new(Evaluator, 1);
    *self = (Evaluator){.path = path,
                        .raw = raw,
                        .choices = g_ptr_array_new(),
                        .used = g_ptr_array_new(),
                        .statements = g_ptr_array_new_with_free_func(finalize)};
    for (guint i = 0; i < categories->len; i++) {
        for (guint c = 0; c < ((const Category *)categories->pdata[i])->choices->len; c++) {
            g_ptr_array_add(self->choices, category_choice(categories->pdata[i], c));
        }
    }
    self->results = g_new0(Value, self->choices->len + 1);
    if (sqlite3_open_v2(":memory:", &self->database, SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX, NULL) !=
        SQLITE_OK) {
        fail(error, "cannot start SQLite: %s", sqlite3_errmsg(self->database));
        return NULL;
    }
    /* Or else a misspelt "name" would silently be a text. */
    sqlite3_db_config(self->database, SQLITE_DBCONFIG_DQS_DML, 0, NULL);
    sqlite3_limit(self->database, SQLITE_LIMIT_LENGTH, MAX_VALUE_BYTES);
    sqlite3_set_authorizer(self->database, authorize, NULL);
    self->functions = functions_new(self->database, raw);
    find_used_columns(self);
    for (size_t i = 0; i < self->choices->len; i++) {
        if (!check(self, i, error)) {
            return NULL;
        }
    }
    for (size_t first = 0; first < self->choices->len; first += EXPRESSIONS_PER_STATEMENT) {
        sqlite3_stmt *statement =
            prepare(self, first, MIN(first + EXPRESSIONS_PER_STATEMENT, self->choices->len));
        if (!statement) {
            fail_at(error, path, 0, "cannot evaluate the categories together: %s",
                    sqlite3_errmsg(self->database));
            return NULL;
        }
        g_ptr_array_add(self->statements, statement);
    }
    return g_steal_pointer(&self);
}

void evaluator_free(Evaluator *self) {
    if (!self) {
        return;
    }
    g_ptr_array_unref(self->statements);
    sqlite3_close(self->database);
    functions_free(self->functions);
    g_ptr_array_unref(self->choices);
    g_ptr_array_unref(self->used);
    g_free(self->source);
    g_free(self->results);
    g_free(self);
}

static bool step(const Evaluator *self, sqlite3_stmt *statement, size_t test) {
    sqlite3_reset(statement);
    for (int i = 0; i < (int)self->used->len; i++) {
        Value value = ((const RawColumn *)self->used->pdata[i])->values[test];
        if (value.type == VALUE_TEXT) {
            sqlite3_bind_text(statement, i + 1, value.text, -1, SQLITE_STATIC);
        } else if (value.type == VALUE_ABSENT) {
            sqlite3_bind_null(statement, i + 1);
        } else if (value.number == floor(value.number) && fabs(value.number) < 0x1p53) {
            sqlite3_bind_int64(statement, i + 1, (sqlite3_int64)value.number);
        } else {
            sqlite3_bind_double(statement, i + 1, value.number);
        }
    }
    return sqlite3_step(statement) == SQLITE_ROW;
}

/* Runs the choices from `first` on alone, to name the one that failed. */
static void blame(const Evaluator *self, size_t first, size_t test, GError **error) {
    g_autofree char *cause = g_strdup(sqlite3_errmsg(self->database));
    size_t index = first;
    for (bool fine = true; fine && index + 1 < self->choices->len; index += fine) {
        sqlite3_stmt *alone = prepare(self, index, index + 1);
        fine = alone && step(self, alone, test);
        sqlite3_finalize(alone);
    }
    reject(self, index, cause, error);
}

const Value *evaluator_run(Evaluator *self, size_t test, GError **error) {
    functions_set_test(self->functions, test);
    Value *result = self->results;
    for (guint s = 0; s < self->statements->len; s++) {
        sqlite3_stmt *statement = self->statements->pdata[s];
        if (!step(self, statement, test)) {
            blame(self, (size_t)(result - self->results), test, error);
            return NULL;
        }
        for (int i = 0, count = sqlite3_column_count(statement); i < count; i++, result++) {
            sqlite3_value *value = sqlite3_column_value(statement, i);
            int type = sqlite3_value_type(value);
            if (type == SQLITE_INTEGER || type == SQLITE_FLOAT) {
                *result = (Value){VALUE_NUMBER, .number = sqlite3_value_double(value)};
            } else {
                *result = (Value){sqlite3_value_text(value) ? VALUE_TEXT : VALUE_ABSENT,
                                  .text = (const char *)sqlite3_value_text(value)};
            }
        }
    }
    return self->results;
}
