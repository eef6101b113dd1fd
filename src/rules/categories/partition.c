/* Fills a column per category from the values of its expressions, and checks that the choices partition the
 * tests. */
#include "rules/categories/partition.h"

#include <math.h>
#include <string.h>

#include "rules/categories/evaluator.h"
#include "table/number.h"

typedef struct {
    size_t count, first_test;
} Strays;

typedef struct {
    const Category *category;
    Column *column;
    const char **texts; /* of a CATEGORY_VALUE, once one has been seen */
    Strays unmatched, ambiguous;
} Filler;

/* "not f(x)" needs no more brackets. */
static bool is_one_call(const char *text) {
    size_t name = strspn(text, "abcdefghijklmnopqrstuvwxyz_");
    return name > 0 && text[name] == '(' && g_str_has_suffix(text, "')") && !strstr(text, "') ");
}

Column *whether_column(const Category *category, size_t tests) {
    Column *column = column_new(category->name, COLUMN_NOMINAL, tests);
    g_autofree char *negation =
        g_strdup_printf(is_one_call(category->name) ? "not %s" : "not (%s)", category->name);
    column_add_label(column, negation);
    column_add_label(column, category->name);
    column->statements = true;
    return column;
}

static Column *empty_column(const Category *category, size_t tests) {
    if (category->kind == CATEGORY_WHETHER) {
        return whether_column(category, tests);
    }
    if (category->kind == CATEGORY_VALUE) {
        return column_new(category->name, COLUMN_NUMERIC, tests);
    }
    Column *column = column_new(category->name, COLUMN_NOMINAL, tests);
    column->statements = true;
    for (guint i = 0; i < category->choices->len; i++) {
        const Choice *choice = category_choice(category, i);
        column_add_label(column, choice->label ? choice->label : choice->expression);
        column->statements &= !choice->label;
    }
    return column;
}

/* SQL takes a text as false, unless it starts with a number. */
static bool is_true(Value value) {
    return value.type == VALUE_NUMBER ? value.number != 0
                                      : value.type == VALUE_TEXT && g_ascii_strtod(value.text, NULL) != 0;
}

static void note_stray(Strays *strays, size_t test) {
    if (strays->count++ == 0) {
        strays->first_test = test;
    }
}

static void fill_choice(Filler *self, size_t test, const Value *values) {
    int32_t *code = &self->column->codes[test], otherwise = COLUMN_MISSING;
    size_t matched = 0;
    bool applies = false;
    for (int32_t i = 0; i < (int32_t)self->category->choices->len; i++) {
        otherwise = category_choice(self->category, (size_t)i)->expression ? otherwise : i;
        applies |= values[i].type != VALUE_ABSENT;
        if (is_true(values[i]) && matched++ == 0) {
            *code = i;
        }
    }
    if (matched == 0 && applies) {
        *code = otherwise;
    }
    if (matched > 1 || (applies && *code == COLUMN_MISSING)) {
        note_stray(matched ? &self->ambiguous : &self->unmatched, test);
    }
}

static void fill(Filler *self, size_t test, const Value *values, GStringChunk *strings) {
    if (self->category->kind == CATEGORY_CHOICES) {
        fill_choice(self, test, values);
    } else if (values->type == VALUE_ABSENT) {
        return;
    } else if (self->category->kind == CATEGORY_WHETHER) {
        self->column->codes[test] = is_true(*values);
    } else if (values->type == VALUE_NUMBER) {
        self->column->numbers[test] = values->number;
    } else {
        self->texts = self->texts ? self->texts : g_new0(const char *, self->column->rows);
        g_autofree char *valid = g_utf8_make_valid(values->text, -1);
        self->texts[test] = g_string_chunk_insert_const(strings, valid);
    }
}

/* A value that is a text for some test is nominal for all. */
static void make_nominal(Filler *self, GStringChunk *strings) {
    g_autoptr(Column) numeric = self->column;
    for (size_t test = 0; test < numeric->rows; test++) {
        char text[G_ASCII_DTOSTR_BUF_SIZE];
        if (!isnan(numeric->numbers[test])) {
            self->texts[test] =
                g_string_chunk_insert_const(strings, number_format(text, numeric->numbers[test]));
        }
    }
    self->column = column_from_texts(numeric->name, self->texts, numeric->rows);
}

static void warn_of_strays(const Filler *self, Strays strays, const char *what, const char *path,
                           const RawValues *raw, Feedback *feedback) {
    const RawColumn *names = raw_values_find(raw, RAW_NAME);
    if (strays.count == 0) {
        return;
    }
    bool named = names && names->values[strays.first_test].type == VALUE_TEXT;
    feedback_warn(feedback, "%s:%zu: in \"%s\", %zu test%s %s%s%s", path, self->category->line,
                  self->category->name, strays.count, strays.count == 1 ? " matches" : "s match", what,
                  named ? ", such as " : "", named ? names->values[strays.first_test].text : "");
}

static void warn(const Filler *self, const char *path, const RawValues *raw, Feedback *feedback) {
    warn_of_strays(self, self->unmatched, "no choice", path, raw, feedback);
    warn_of_strays(self, self->ambiguous, "several choices (the first counts)", path, raw, feedback);
    if (self->category->kind != CATEGORY_CHOICES) {
        return;
    }
    g_autofree bool *taken = g_new0(bool, self->category->choices->len);
    for (size_t test = 0; test < raw->tests; test++) {
        if (self->column->codes[test] != COLUMN_MISSING) {
            taken[self->column->codes[test]] = true;
        }
    }
    for (guint i = 0; i < self->category->choices->len; i++) {
        if (!taken[i]) {
            feedback_warn(feedback, "%s:%zu: in \"%s\", no test takes the choice \"%s\"", path,
                          category_choice(self->category, i)->line, self->category->name,
                          column_label(self->column, (int32_t)i));
        }
    }
}

Table *partition_tests(const GPtrArray *categories, const char *path, const RawValues *raw,
                       Feedback *feedback, GError **error) {
    g_autoptr(Evaluator) evaluator = evaluator_new(categories, path, raw, error);
    if (!evaluator) {
        return NULL;
    }
    g_autoptr(GStringChunk) strings = g_string_chunk_new(4096);
    g_autofree Filler *fillers = g_new(Filler, categories->len + 1);
    for (guint i = 0; i < categories->len; i++) {
        fillers[i] = (Filler){.category = categories->pdata[i],
                              .column = empty_column(categories->pdata[i], raw->tests)};
    }
    bool evaluated = true;
    for (size_t test = 0; evaluated && test < raw->tests; test++) {
        const Value *values = evaluator_run(evaluator, test, error);
        evaluated = values != NULL;
        for (guint i = 0; evaluated && i < categories->len; values += fillers[i++].category->choices->len) {
            fill(&fillers[i], test, values, strings);
        }
    }
    g_autoptr(Table) table = table_new(raw->tests);
    for (Filler *filler = fillers; filler < fillers + categories->len; filler++) {
        if (filler->texts) {
            make_nominal(filler, strings);
        }
        if (evaluated) {
            warn(filler, path, raw, feedback);
        }
        table_add(table, filler->column);
        g_free(filler->texts);
    }
    return evaluated ? g_steal_pointer(&table) : NULL;
}
