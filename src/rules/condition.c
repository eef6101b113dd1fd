/* Builds, tests and words conditions. */
#include "rules/condition.h"

#include <math.h>
#include <string.h>

#include "learn/c45_data.h"
#include "table/number.h"

Condition condition_among(size_t column, GArray *codes) {
    return (Condition){.column = column, .codes = codes};
}

Condition condition_equal(size_t column, int32_t code) {
    return condition_among(column, g_array_append_val(g_array_new(false, false, sizeof code), code));
}

Condition condition_beside(const Attributes *attributes, size_t column, double threshold, bool above) {
    const C45Column *coded = &attributes->coded->columns[column];
    uint32_t rank = c45_rank(coded, threshold);
    if (above) {
        return (Condition){column, coded->levels[MIN(rank + 1, coded->values - 1)], INFINITY};
    }
    return (Condition){column, -INFINITY, threshold};
}

Condition condition_of_branch(const Attributes *attributes, const C45Node *node, size_t branch) {
    if (table_column(attributes->table, node->column)->kind == COLUMN_NOMINAL) {
        return condition_equal(node->column, (int32_t)branch);
    }
    return condition_beside(attributes, node->column, node->threshold, branch == 1);
}

void condition_clear(Condition *self) {
    g_clear_pointer(&self->codes, g_array_unref);
}

static bool allows(const Condition *self, int32_t code) {
    for (guint i = 0; i < self->codes->len; i++) {
        if (g_array_index(self->codes, int32_t, i) == code) {
            return true;
        }
    }
    return false;
}

bool condition_holds(const Condition *self, const Table *table, size_t test) {
    const Column *column = table_column(table, self->column);
    return self->codes ? allows(self, column->codes[test])
                       : column->numbers[test] >= self->low && column->numbers[test] <= self->high;
}

bool condition_same(const Condition *self, const Condition *other) {
    if (self->column != other->column || self->low != other->low || self->high != other->high) {
        return false;
    }
    return !self->codes || (self->codes->len == other->codes->len &&
                            (self->codes->len == 0 || memcmp(self->codes->data, other->codes->data,
                                                             self->codes->len * sizeof(int32_t)) == 0));
}

static char *range_text(const Condition *self, const Column *column) {
    char low[G_ASCII_DTOSTR_BUF_SIZE], high[G_ASCII_DTOSTR_BUF_SIZE];
    number_format(low, self->low);
    number_format(high, self->high);
    if (self->low == self->high) {
        return g_strdup_printf("%s = %s", column->name, low);
    }
    if (self->low == -INFINITY) {
        return g_strdup_printf("%s <= %s", column->name, high);
    }
    if (self->high == INFINITY) {
        return g_strdup_printf("%s >= %s", column->name, low);
    }
    return g_strdup_printf("%s <= %s <= %s", low, column->name, high);
}

/* "a < b" or "a = b" is "a <= b". NULL for any other pair of statements. */
static char *join_comparisons(const char *first, const char *second) {
    size_t at = 0;
    while (first[at] && first[at] == second[at]) {
        at++;
    }
    if (at == 0 || first[at - 1] != ' ' || !first[at] || !second[at] ||
        strcmp(first + at + 1, second + at + 1) != 0) {
        return NULL;
    }
    char signs[] = {first[at], second[at], 0};
    const char *sign = strcmp(signs, "<=") == 0   ? "<="
                       : strcmp(signs, "=>") == 0 ? ">="
                       : strcmp(signs, "<>") == 0 ? "!="
                                                  : NULL;
    return sign ? g_strdup_printf("%.*s%s%s", (int)at, first, sign, first + at + 1) : NULL;
}

static char *labels_text(const Condition *self, const Column *column) {
    bool negate = !column->statements && self->codes->len > 1 && self->codes->len * 2 > column->labels->len &&
                  self->codes->len < column->labels->len;
    g_autoptr(GPtrArray) labels = g_ptr_array_new_null_terminated(1, NULL, true);
    for (int32_t code = 0; code < (int32_t)column->labels->len; code++) {
        if (allows(self, code) != negate) {
            g_ptr_array_add(labels, *column_label(column, code) ? (char *)column_label(column, code) : "''");
        }
    }
    g_autofree char *list = g_strjoinv(column->statements ? " or " : ", ", (char **)labels->pdata);
    if (column->statements) {
        char *joined = labels->len == 2 ? join_comparisons(labels->pdata[0], labels->pdata[1]) : NULL;
        return joined ? joined : g_strdup_printf(labels->len == 1 ? "%s" : "(%s)", list);
    }
    if (labels->len == 1) {
        return g_strdup_printf("%s %s %s", column->name, negate ? "!=" : "=", list);
    }
    return g_strdup_printf("%s %s {%s}", column->name, negate ? "not in" : "in", list);
}

char *condition_text(const Condition *self, const Table *table) {
    const Column *column = table_column(table, self->column);
    return self->codes ? labels_text(self, column) : range_text(self, column);
}

static void clear_condition(void *condition) {
    condition_clear(condition);
}

GArray *conditions_new(void) {
    GArray *self = g_array_new(false, false, sizeof(Condition));
    g_array_set_clear_func(self, clear_condition);
    return self;
}

static void append(GArray *self, const Condition *condition) {
    g_array_append_vals(self, condition, 1);
    if (condition->codes) {
        g_array_ref(condition->codes);
    }
}

GArray *conditions_copy(const GArray *self) {
    GArray *copy = conditions_new();
    for (guint i = 0; i < self->len; i++) {
        append(copy, &g_array_index(self, Condition, i));
    }
    return copy;
}

static void narrow(Condition *self, const Condition *other) {
    self->low = MAX(self->low, other->low);
    self->high = MIN(self->high, other->high);
    if (!self->codes) {
        return;
    }
    g_autoptr(GArray) before = self->codes;
    self->codes = g_array_new(false, false, sizeof(int32_t));
    for (guint i = 0; i < before->len; i++) {
        if (allows(other, g_array_index(before, int32_t, i))) {
            g_array_append_val(self->codes, g_array_index(before, int32_t, i));
        }
    }
}

void conditions_add(GArray *self, const Condition *condition) {
    for (guint i = 0; i < self->len; i++) {
        if (g_array_index(self, Condition, i).column == condition->column) {
            narrow(&g_array_index(self, Condition, i), condition);
            return;
        }
    }
    append(self, condition);
}

char *conditions_text(const GArray *self, const Table *table) {
    GString *text = g_string_new(self->len ? "" : "always");
    for (guint i = 0; i < self->len; i++) {
        g_autofree char *part = condition_text(&g_array_index(self, Condition, i), table);
        g_string_append_printf(text, "%s%s", i ? " and " : "", part);
    }
    return g_string_free(text, false);
}
