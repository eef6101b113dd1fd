/* Adds the best condition, a step at a time, and keeps the prefix of least cost. Columns come in order of
 * simplicity, so a later one has to fit better to be taken. */
#include "rules/separation.h"

#include <math.h>
#include <string.h>

#include "learn/c45_data.h"
#include "rules/categories/derive.h"
#include "rules/contrast.h"

#define MIN_SHARE_MET 0.75    /* of many chosen tests; of a few, all must meet the conditions */
#define MAX_OTHERS_MET 0.3334 /* of the others */

typedef struct {
    uint32_t chosen, others;
} Count;

struct Separator {
    const Attributes *attributes;
    GArray *columns;        /* of uint32_t: those that vary in the pool */
    double *log_factorials; /* up to the size of the pool */
    Count *bins;            /* the remaining tests in each of C4.5's bins but the commonest */
    Count *counts;          /* per value of the column in hand */
    uint32_t *values;       /* those that occur, ascending */
    size_t value_count;
    uint32_t *remaining; /* the tests that meet the conditions so far, the chosen first */
    Count total, met;
    uint32_t needed;
};

static int compare_values(const void *a, const void *b) {
    uint32_t x = *(const uint32_t *)a, y = *(const uint32_t *)b;
    return (x > y) - (x < y);
}

static void add(Count *sum, Count count) {
    sum->chosen += count.chosen;
    sum->others += count.others;
}

static void count_bins(Separator *self) {
    const C45Data *coded = self->attributes->coded;
    memset(self->bins, 0, coded->bins * sizeof *self->bins);
    for (size_t i = 0; i < self->met.chosen + self->met.others; i++) {
        const size_t *starts = &coded->row_starts[self->remaining[i]];
        Count one = {i < self->met.chosen, i >= self->met.chosen};
        for (size_t at = starts[0], end = starts[1]; at < end; at++) {
            add(&self->bins[coded->row_bins[at]], one);
        }
    }
}

static void count_column(Separator *self, const C45Column *column) {
    if (column->binned) {
        Count rest = {0};
        for (uint32_t code = 0; code <= column->values; code++) {
            add(&rest, self->counts[code] = self->bins[column->first_bin + code]);
        }
        self->counts[column->commonest] =
            (Count){self->met.chosen - rest.chosen, self->met.others - rest.others};
        return;
    }
    for (size_t i = 0; i < self->met.chosen; i++) {
        self->counts[column->codes[self->remaining[i]]].chosen++;
    }
    for (size_t i = self->met.chosen; i < self->met.chosen + self->met.others; i++) {
        self->counts[column->codes[self->remaining[i]]].others++;
    }
}

/* Counts the remaining tests by their value, after count_bins(), and returns how many have one. */
static size_t count_values(Separator *self, const C45Column *column) {
    for (size_t i = 0; i < self->value_count; i++) {
        self->counts[self->values[i]] = (Count){0};
    }
    size_t size = self->met.chosen + self->met.others;
    count_column(self, column);
    Count missing = self->counts[column->values];
    self->counts[column->values] = (Count){0};
    self->value_count = 0;
    bool scan = column->values < 16 * size;
    for (uint32_t i = 0; i < (scan ? column->values : size); i++) {
        uint32_t value = scan ? i : column->codes[self->remaining[i]];
        if (self->counts[value].chosen + self->counts[value].others > 0) {
            self->values[self->value_count++] = value;
        }
    }
    if (!scan && self->value_count > 0) {
        qsort(self->values, self->value_count, sizeof *self->values, compare_values);
        size_t distinct = 1;
        for (size_t i = 1; i < self->value_count; i++) {
            if (self->values[i] != self->values[distinct - 1]) {
                self->values[distinct++] = self->values[i];
            }
        }
        self->value_count = distinct;
    }
    return size - missing.chosen - missing.others;
}

static void start(Separator *self, const uint32_t *pool, size_t size, size_t chosen) {
    memcpy(self->remaining, pool, size * sizeof *pool);
    self->total = self->met = (Count){(uint32_t)chosen, (uint32_t)(size - chosen)};
    self->needed = (uint32_t)(chosen <= CONTRAST_FEW ? (double)chosen : ceil(MIN_SHARE_MET * (double)chosen));
}

static bool is_of_use(Separator *self, size_t index) {
    const C45Column *column = &self->attributes->coded->columns[index];
    size_t known = count_values(self, column), size = self->total.chosen + self->total.others;
    bool names_each_test = !column->numeric && self->value_count > 3 && self->value_count * 2 > known;
    /* Any test's name has a word of its own; and a sibling without the value is no counter-example. */
    bool vacuous =
        (self->total.chosen == 1 && derived_from_name(table_column(self->attributes->table, index))) ||
        (self->total.chosen <= CONTRAST_FEW && known * 2 <= size);
    return self->value_count > 1 && !names_each_test && !vacuous;
}

Separator *separator_new(const Attributes *attributes, const uint32_t *pool, size_t size, size_t chosen) {
    const C45Data *coded = attributes->coded;
    size_t most_values = 0;
    for (size_t i = 0; i < coded->width; i++) {
        most_values = MAX(most_values, coded->columns[i].values);
    }
    Separator *self = g_new(Separator, 1);
    *self = (Separator){.attributes = attributes,
                        .columns = g_array_new(false, false, sizeof(uint32_t)),
                        .log_factorials = g_new0(double, size + 1),
                        .bins = g_new(Count, coded->bins + 1),
                        .counts = g_new0(Count, most_values + 1),
                        .values = g_new(uint32_t, size),
                        .remaining = g_new(uint32_t, size)};
    for (size_t n = 2; n <= size; n++) {
        self->log_factorials[n] = self->log_factorials[n - 1] + log((double)n);
    }
    start(self, pool, size, chosen);
    count_bins(self);
    for (uint32_t i = 0; i < coded->width; i++) {
        if (is_of_use(self, i)) {
            g_array_append_val(self->columns, i);
        }
    }
    return self;
}

void separator_free(Separator *self) {
    if (!self) {
        return;
    }
    g_array_unref(self->columns);
    g_free(self->log_factorials);
    g_free(self->bins);
    g_free(self->counts);
    g_free(self->values);
    g_free(self->remaining);
    g_free(self);
}

size_t separator_width(const Separator *self) {
    return self->columns->len;
}

static double log_choose(const Separator *self, uint32_t n, uint32_t k) {
    return self->log_factorials[n] - self->log_factorials[k] - self->log_factorials[n - k];
}

/* The hypergeometric probability of just these counts. */
static double log_luck(const Separator *self, Count met) {
    Count all = self->total;
    return log_choose(self, met.chosen + met.others, met.chosen) +
           log_choose(self, all.chosen + all.others - met.chosen - met.others, all.chosen - met.chosen) -
           log_choose(self, all.chosen + all.others, all.chosen);
}

typedef struct {
    Condition condition;
    double price; /* the logarithm of how many conditions are as simple */
    double cost;
} Step;

/* Whether a condition that leaves `met` beats `best`, whose price and cost it then sets. */
static bool improves(const Separator *self, Step *best, Count met, double price) {
    bool enriches = (uint64_t)met.chosen * self->met.others > (uint64_t)met.others * self->met.chosen;
    if (met.chosen < self->needed || !enriches || log_luck(self, met) + price >= best->cost - 1e-9) {
        return false;
    }
    condition_clear(&best->condition);
    *best = (Step){.price = price, .cost = log_luck(self, met) + price};
    return true;
}

static void try_cuts(const Separator *self, size_t index, double price, Step *best) {
    const double *levels = self->attributes->coded->columns[index].levels;
    price += log((double)self->value_count) / 2;
    for (int above = 0; above <= 1; above++) {
        Count met = {0};
        for (size_t i = 0; i + 1 < self->value_count; i++) {
            uint32_t value = self->values[above ? self->value_count - 1 - i : i];
            add(&met, self->counts[value]);
            if (self->counts[value].chosen > 0 && improves(self, best, met, price)) {
                best->condition = above ? (Condition){index, levels[value], INFINITY}
                                        : (Condition){index, -INFINITY, levels[value]};
            }
        }
    }
}

/* Tries the label where the chosen tests are densest, then the two densest, and so on. */
static void try_labels(const Separator *self, size_t index, double price, Step *best) {
    enum { MAX_LABELS = 8 };
    int32_t taken[MAX_LABELS];
    Count met = {0};
    for (uint32_t size = 1; size <= MAX_LABELS && size < self->value_count; size++) {
        Count densest = {0, 1};
        for (size_t i = 0; i < self->value_count; i++) {
            Count count = self->counts[self->values[i]];
            bool fresh = true;
            for (size_t t = 0; t + 1 < size; t++) {
                fresh &= taken[t] != (int32_t)self->values[i];
            }
            if (fresh && (uint64_t)count.chosen * (densest.others + 1) >
                             (uint64_t)densest.chosen * (count.others + 1)) {
                densest = count;
                taken[size - 1] = (int32_t)self->values[i];
            }
        }
        if (densest.chosen == 0) {
            return;
        }
        add(&met, densest);
        if (improves(self, best, met, price + log_choose(self, (uint32_t)self->value_count, size) - G_LN2)) {
            GArray *codes = g_array_append_vals(g_array_new(false, false, sizeof(int32_t)), taken, size);
            g_array_sort(codes, compare_values);
            best->condition = condition_among(index, codes);
        }
    }
}

static Step best_step(Separator *self) {
    Step best = {.cost = INFINITY};
    count_bins(self);
    for (guint i = 0; i < self->columns->len; i++) {
        uint32_t index = g_array_index(self->columns, uint32_t, i);
        const C45Column *column = &self->attributes->coded->columns[index];
        /* A user's columns are in no order of merit. */
        double price = log(2.0 * (self->attributes->derived ? i + 1 : self->columns->len));
        count_values(self, column);
        (column->numeric ? try_cuts : try_labels)(self, index, price, &best);
    }
    return best;
}

static void apply(Separator *self, const Condition *condition) {
    Count before = self->met;
    self->met = (Count){0};
    for (uint32_t i = 0; i < before.chosen + before.others; i++) {
        if (condition_holds(condition, self->attributes->table, self->remaining[i])) {
            self->remaining[self->met.chosen + self->met.others] = self->remaining[i];
            add(&self->met, (Count){i < before.chosen, i >= before.chosen});
        }
    }
}

Separation separator_search(Separator *self, const uint32_t *pool, size_t size, size_t chosen) {
    start(self, pool, size, chosen);
    Separation best = {.conditions = conditions_new(), .cost = INFINITY};
    g_autoptr(GArray) conditions = conditions_new();
    double prices = 0;
    for (int length = 1; length <= (chosen <= CONTRAST_FEW ? 2 : 4) && self->met.others > 0; length++) {
        Step step = best_step(self);
        if (step.cost == INFINITY) {
            break;
        }
        apply(self, &step.condition);
        conditions_add(conditions, &step.condition);
        condition_clear(&step.condition);
        prices += step.price - log(length);
        double cost = prices + log_luck(self, self->met);
        bool telling = self->met.others <= MAX_OTHERS_MET * self->total.others &&
                       (chosen > CONTRAST_FEW || self->met.others < chosen);
        if (telling && cost < best.cost) {
            g_array_unref(best.conditions);
            best = (Separation){conditions_copy(conditions), self->met.chosen, self->met.others, cost};
        }
    }
    return best;
}
