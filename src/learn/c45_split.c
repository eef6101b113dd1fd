/* Scores every attribute at a node. Each is first reduced to its groups: the values that occur there, in
 * order, with their weight per class. Entropies are kept multiplied by the weight that they describe. */
#include "learn/c45_split.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define MIN_CUT_GAP 1e-5
#define ROUNDING_RESIDUE 1e-9 /* what subtraction may leave in an empty bin */

/* Each branch gets a copy of the rows that lack the value. With thousands of both, that would fill the
 * memory. */
#define MAX_SHARED_ROWS 1e6

typedef struct {
    uint32_t column;
    double gain, ratio;
    uint32_t below, above; /* numeric: the codes on either side of the cut */
} Split;

struct C45Splitter {
    const C45Data *data;
    double min_rows;
    size_t training_count;
    bool *in_training;     /* per row */
    bool **trained_levels; /* per column, when first needed: which numbers the training rows have */
    double *whole_terms;   /* n log n */
    bool all_many_valued;

    double *bins;   /* bins x classes, without the commonest of each column */
    uint32_t *live; /* the columns that may still vary among the counted rows */
    size_t live_count;
    Split *splits;

    size_t groups;
    uint32_t *group_codes;
    double *group_weights; /* groups x classes */
    double *known, *left;  /* per class */
    uint64_t *sort_keys;
};

/* Such a column is all but a name for the row. */
static bool is_many_valued(const C45Splitter *self, const C45Column *column) {
    return !column->numeric && column->values > 0.3 * (double)self->training_count - C45_TOLERANCE;
}

C45Splitter *c45_splitter_new(const C45Data *data, C45Rows training, double min_rows) {
    size_t most_values = 0;
    for (size_t i = 0; i < data->width; i++) {
        most_values = MAX(most_values, data->columns[i].values);
    }
    C45Splitter *self = g_new(C45Splitter, 1);
    *self = (C45Splitter){
        .data = data,
        .min_rows = min_rows,
        .training_count = training.count,
        .in_training = g_new0(bool, data->rows),
        .trained_levels = g_new0(bool *, data->width),
        .whole_terms = g_new0(double, training.count + 1),
        .all_many_valued = true,
        .bins = g_new(double, data->bins * data->classes + 1),
        .live = g_new(uint32_t, data->width),
        .splits = g_new(Split, data->width),
        .group_codes = g_new(uint32_t, most_values + 1),
        .group_weights = g_new(double, (most_values + 1) * data->classes),
        .known = g_new(double, data->classes),
        .left = g_new(double, data->classes),
        .sort_keys = g_new(uint64_t, training.count + 1),
    };
    for (size_t i = 0; i < training.count; i++) {
        self->in_training[training.rows[i].row] = true;
        self->whole_terms[i + 1] = (double)(i + 1) * log2((double)(i + 1));
    }
    for (size_t i = 0; i < data->width; i++) {
        self->all_many_valued &= is_many_valued(self, &data->columns[i]);
    }
    return self;
}

void c45_splitter_free(C45Splitter *self) {
    if (!self) {
        return;
    }
    for (size_t i = 0; i < self->data->width; i++) {
        g_free(self->trained_levels[i]);
    }
    void *arrays[] = {self->in_training, self->trained_levels, self->whole_terms, self->bins,
                      self->live,        self->splits,         self->group_codes, self->group_weights,
                      self->known,       self->left,           self->sort_keys};
    for (size_t i = 0; i < G_N_ELEMENTS(arrays); i++) {
        g_free(arrays[i]);
    }
    g_free(self);
}

static void add_rows(C45Splitter *self, C45Rows rows, double sign) {
    const C45Data *data = self->data;
    size_t classes = data->classes;
    for (const C45Row *row = rows.rows; row < rows.rows + rows.count; row++) {
        double *bins = self->bins + row->class, weight = sign * row->weight;
        const uint32_t *end = data->row_bins + data->row_starts[row->row + 1];
        for (const uint32_t *bin = data->row_bins + data->row_starts[row->row]; bin < end; bin++) {
            bins[*bin * classes] += weight;
        }
    }
}

void c45_splitter_load(C45Splitter *self, C45Rows rows) {
    memset(self->bins, 0, self->data->bins * self->data->classes * sizeof *self->bins);
    add_rows(self, rows, 1);
    for (self->live_count = 0; self->live_count < self->data->width; self->live_count++) {
        self->live[self->live_count] = (uint32_t)self->live_count;
    }
}

void c45_splitter_remove(C45Splitter *self, C45Rows rows) {
    add_rows(self, rows, -1);
}

static inline double sum(const double *weights, size_t count) {
    double total = 0;
    for (size_t i = 0; i < count; i++) {
        total += weights[i];
    }
    return total;
}

/* Keeps, of a weight per value and class, the values that occur. `weights` may be the groups' own array. */
static void keep_present(C45Splitter *self, const double *weights, uint32_t values) {
    size_t classes = self->data->classes;
    self->groups = 0;
    for (uint32_t code = 0; code < values; code++, weights += classes) {
        if (sum(weights, classes) < ROUNDING_RESIDUE) {
            continue;
        }
        for (size_t c = 0; c < classes; c++) {
            self->group_weights[self->groups * classes + c] = weights[c];
        }
        self->group_codes[self->groups++] = code;
    }
}

static void group_from_bins(C45Splitter *self, const C45Column *column, const C45Node *node) {
    size_t classes = self->data->classes;
    double *bins = self->bins + column->first_bin * classes, *commonest = bins + column->commonest * classes;
    for (size_t c = 0; c < classes; c++) {
        double others = commonest[c] = 0;
        for (size_t code = 0; code <= column->values; code++) {
            others += bins[code * classes + c];
        }
        commonest[c] = node->class_weights[c] - others;
    }
    keep_present(self, bins, column->values);
}

static int compare_keys(const void *a, const void *b) {
    uint64_t x = *(const uint64_t *)a, y = *(const uint64_t *)b;
    return (x > y) - (x < y);
}

static void group_from_rows(C45Splitter *self, const C45Column *column, C45Rows rows) {
    size_t classes = self->data->classes;
    if (rows.count * 24 > column->values) { /* then a pass over all values is cheaper than a sort */
        memset(self->group_weights, 0, (column->values + 1) * classes * sizeof(double));
        for (const C45Row *row = rows.rows; row < rows.rows + rows.count; row++) {
            self->group_weights[column->codes[row->row] * classes + (size_t)row->class] += row->weight;
        }
        keep_present(self, self->group_weights, column->values);
        return;
    }
    for (size_t i = 0; i < rows.count; i++) {
        self->sort_keys[i] = (uint64_t)column->codes[rows.rows[i].row] << 32 | i;
    }
    qsort(self->sort_keys, rows.count, sizeof *self->sort_keys, compare_keys);
    self->groups = 0;
    for (size_t i = 0; i < rows.count && self->sort_keys[i] >> 32 != column->values; i++) {
        uint32_t code = (uint32_t)(self->sort_keys[i] >> 32);
        if (self->groups == 0 || self->group_codes[self->groups - 1] != code) {
            memset(self->group_weights + self->groups * classes, 0, classes * sizeof(double));
            self->group_codes[self->groups++] = code;
        }
        const C45Row *row = &rows.rows[(uint32_t)self->sort_keys[i]];
        self->group_weights[(self->groups - 1) * classes + (size_t)row->class] += row->weight;
    }
}

/* w log w */
static inline double term(const C45Splitter *self, double weight) {
    if (weight < C45_TOLERANCE) {
        return 0;
    }
    int64_t whole = (int64_t)weight;
    return (double)whole == weight ? self->whole_terms[whole] : weight * log2(weight);
}

static inline double entropy(const C45Splitter *self, const double *weights, double total) {
    double result = term(self, total);
    for (size_t c = 0; c < self->data->classes; c++) {
        result -= term(self, weights[c]);
    }
    return result;
}

/* The weights of a node, and the entropy of the rows whose value is known. */
typedef struct {
    double all, known, entropy;
} Before;

static double gain_of(Before before, double entropy_after) {
    double saved = (before.entropy - entropy_after) * before.known / before.all;
    return fabs(saved) < C45_TOLERANCE ? 0 : saved / before.known;
}

/* `branch_terms` sums w log w over the branches; the rows with a missing value count as one more. */
static double ratio_of(const C45Splitter *self, Before before, double gain, double branch_terms) {
    double information = term(self, before.all) - branch_terms - term(self, before.all - before.known);
    return fabs(information) < C45_TOLERANCE ? 0 : gain * before.all / information;
}

static bool score_nominal(const C45Splitter *self, Before before, Split *split) {
    size_t classes = self->data->classes, large = 0;
    double after = 0, branch_terms = 0;
    for (size_t g = 0; g < self->groups; g++) {
        const double *weights = self->group_weights + g * classes;
        double total = sum(weights, classes);
        large += total > self->min_rows - C45_TOLERANCE;
        after += entropy(self, weights, total);
        branch_terms += term(self, total);
    }
    split->gain = gain_of(before, after);
    split->ratio = ratio_of(self, before, split->gain, branch_terms);
    return large >= 2 && (before.all - before.known) * (double)self->groups <= MAX_SHARED_ROWS;
}

static bool score_numeric(C45Splitter *self, const C45Column *column, Before before, Split *split) {
    size_t classes = self->data->classes, cuts = 0;
    double least = 0.1 * before.known / (double)classes;
    least = (least < self->min_rows + C45_TOLERANCE ? self->min_rows : MIN(least, 25)) - C45_TOLERANCE;
    memset(self->left, 0, classes * sizeof *self->left);
    double left = 0, best_left = 0;
    for (size_t g = 0; g + 1 < self->groups; g++) {
        for (size_t c = 0; c < classes; c++) {
            self->left[c] += self->group_weights[g * classes + c];
            left += self->group_weights[g * classes + c];
        }
        uint32_t below = self->group_codes[g], above = self->group_codes[g + 1];
        double right = before.known - left;
        if (left < least || right < least || column->levels[below] + MIN_CUT_GAP >= column->levels[above]) {
            continue;
        }
        cuts++;
        double after = term(self, left) + term(self, right);
        for (size_t c = 0; c < classes; c++) {
            after -= term(self, self->left[c]) + term(self, self->known[c] - self->left[c]);
        }
        if (before.entropy - after < split->gain * before.all) {
            continue;
        }
        double gain = gain_of(before, after);
        if (gain > split->gain + C45_TOLERANCE) {
            *split = (Split){.column = split->column, .gain = gain, .below = below, .above = above};
            best_left = left;
        }
    }
    if (cuts > 1) { /* the cost of saying which cut */
        split->gain -= term(self, (double)cuts) / (double)cuts / before.all;
    }
    split->ratio =
        ratio_of(self, before, split->gain, term(self, best_left) + term(self, before.known - best_left));
    return split->gain > C45_TOLERANCE;
}

/* Whether the present groups of a column allow a split, which is then scored. */
static bool score(C45Splitter *self, const C45Column *column, const C45Node *node, Split *split) {
    size_t classes = self->data->classes;
    for (size_t c = 0; c < classes; c++) {
        double known = 0;
        for (size_t g = 0; g < self->groups; g++) {
            known += self->group_weights[g * classes + c];
        }
        self->known[c] = known;
    }
    Before before = {.all = node->weight, .known = sum(self->known, classes)};
    before.entropy = entropy(self, self->known, before.known);
    return column->numeric ? score_numeric(self, column, before, split) : score_nominal(self, before, split);
}

/* The largest training value up to the middle of the cut, so that a rule names a value that occurs. */
static double threshold_of(C45Splitter *self, const Split *split) {
    const C45Column *column = &self->data->columns[split->column];
    bool **trained = &self->trained_levels[split->column];
    if (!*trained) {
        *trained = g_new0(bool, column->values + 1);
        for (size_t row = 0; row < self->data->rows; row++) {
            (*trained)[column->codes[row]] |= self->in_training[row];
        }
    }
    double middle = column->levels[split->below] / 2 + column->levels[split->above] / 2;
    uint32_t best = split->below;
    for (uint32_t code = best + 1;
         isfinite(middle) && code < split->above && column->levels[code] < middle + C45_TOLERANCE; code++) {
        best = (*trained)[code] ? code : best;
    }
    return column->levels[best];
}

bool c45_splitter_choose(C45Splitter *self, C45Node *node, C45Rows rows) {
    size_t valid = 0, averaged = 0, live = 0;
    double gains = 0;
    for (size_t i = 0; i < self->live_count; i++) {
        const C45Column *column = &self->data->columns[self->live[i]];
        if (column->binned) {
            group_from_bins(self, column, node);
        } else {
            group_from_rows(self, column, rows);
        }
        if (self->groups < 2) {
            continue;
        }
        Split split = {.column = self->live[live++] = self->live[i]};
        if (!score(self, column, node, &split)) {
            continue;
        }
        self->splits[valid++] = split;
        if (self->all_many_valued || !is_many_valued(self, column)) {
            gains += split.gain;
            averaged++;
        }
    }
    self->live_count = live;

    const Split *best = NULL;
    for (const Split *split = self->splits; averaged > 0 && split < self->splits + valid; split++) {
        if (split->gain >= gains / (double)averaged - 1e-3 &&
            split->ratio > (best ? best->ratio : 0) + C45_TOLERANCE) {
            best = split;
        }
    }
    if (!best) {
        return false;
    }
    const C45Column *column = &self->data->columns[best->column];
    node->column = best->column;
    node->branch_count = column->numeric ? 2 : column->values;
    node->threshold = column->numeric ? threshold_of(self, best) : 0;
    return true;
}
