/* Codes a table for C4.5, and divides rows among the branches of a node. */
#include "learn/c45_data.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_BINNED_VALUES = 128 };

static int compare_doubles(const void *a, const void *b) {
    double x = *(const double *)a, y = *(const double *)b;
    return (x > y) - (x < y);
}

uint32_t c45_rank(const C45Column *column, double value) {
    uint32_t low = 0, count = column->values;
    while (low < count) {
        uint32_t middle = low + (count - low) / 2;
        if (column->levels[middle] < value) {
            low = middle + 1;
        } else {
            count = middle;
        }
    }
    return low;
}

static void code_numbers(C45Column *self, const Column *column) {
    /* Most columns have a handful of values: a small cache spares sorting their repeats. */
    enum { CACHE_BITS = 9 };
    double cache[1 << CACHE_BITS];
    for (size_t i = 0; i < G_N_ELEMENTS(cache); i++) {
        cache[i] = NAN;
    }
    double *levels = g_new(double, column->rows + 1);
    size_t count = 0;
    for (size_t row = 0; row < column->rows; row++) {
        double value = column->numbers[row];
        uint64_t bits = 0;
        memcpy(&bits, &value, sizeof bits);
        double *cached = &cache[((bits ^ (bits >> 32)) * 0x9E3779B97F4A7C15U) >> (64 - CACHE_BITS)];
        if (!isnan(value) && *cached != value) {
            levels[count++] = *cached = value;
        }
    }
    qsort(levels, count, sizeof *levels, compare_doubles);
    for (size_t i = 0; i < count; i++) {
        if (self->values == 0 || levels[i] != levels[self->values - 1]) {
            levels[self->values++] = levels[i];
        }
    }
    self->levels = g_renew(double, levels, self->values + 1);
    self->codes = g_new(uint32_t, column->rows + 1);
    for (size_t row = 0; row < column->rows; row++) {
        double value = column->numbers[row];
        self->codes[row] = isnan(value) ? self->values : c45_rank(self, value);
    }
}

/* Where no cell is missing, the table's own codes serve. */
static void code_labels(C45Column *self, const Column *column) {
    self->values = column->labels->len;
    int32_t least = 0;
    for (size_t row = 0; row < column->rows; row++) {
        least = MIN(least, column->codes[row]);
    }
    self->borrowed = least != COLUMN_MISSING;
    self->codes = self->borrowed ? (uint32_t *)column->codes : g_new(uint32_t, column->rows);
    for (size_t row = 0; !self->borrowed && row < column->rows; row++) {
        self->codes[row] = MIN((uint32_t)column->codes[row], self->values);
    }
}

/* Returns whether a cell is missing. Adds to `exceptions` the rows that will list a bin of this column. */
static bool code_column(C45Column *self, const Column *column, size_t *exceptions) {
    *self = (C45Column){.numeric = column->kind == COLUMN_NUMERIC};
    (self->numeric ? code_numbers : code_labels)(self, column);
    g_autofree size_t *frequencies = g_new0(size_t, self->values + 1);
    for (size_t row = 0; row < column->rows; row++) {
        frequencies[self->codes[row]]++;
    }
    for (uint32_t code = 0; code <= self->values; code++) {
        if (frequencies[code] > frequencies[self->commonest]) {
            self->commonest = code;
        }
    }
    self->binned = self->values <= MAX_BINNED_VALUES;
    *exceptions += self->binned ? column->rows - frequencies[self->commonest] : 0;
    return frequencies[self->values] > 0;
}

static void list_bins(C45Data *self, size_t exceptions) {
    self->row_starts = g_new0(size_t, self->rows + 2);
    self->row_bins = g_new(uint32_t, exceptions + 1);
    size_t *sizes = self->row_starts + 2, *ends = self->row_starts + 1;
    for (C45Column *column = self->columns; column < self->columns + self->width; column++) {
        if (!column->binned) {
            continue;
        }
        column->first_bin = (uint32_t)self->bins;
        self->bins += column->values + 1;
        for (size_t row = 0; row < self->rows; row++) {
            sizes[row] += column->codes[row] != column->commonest;
        }
    }
    for (size_t row = 0; row < self->rows; row++) {
        sizes[row] += ends[row];
    }
    for (const C45Column *column = self->columns; column < self->columns + self->width; column++) {
        for (size_t row = 0; column->binned && row < self->rows; row++) {
            if (column->codes[row] != column->commonest) {
                self->row_bins[ends[row]++] = column->first_bin + column->codes[row];
            }
        }
    }
}

C45Data *c45_data_new(const Table *attributes, const Column *classes) {
    C45Data *self = g_new(C45Data, 1);
    *self = (C45Data){.attributes = attributes,
                      .class_of = classes->codes,
                      .classes = classes->labels->len,
                      .rows = attributes->rows,
                      .width = table_width(attributes),
                      .columns = g_new(C45Column, table_width(attributes) + 1)};
    size_t exceptions = 0;
    bool missing = false;
#pragma omp parallel for schedule(dynamic) reduction(+ : exceptions) reduction(| : missing) if (self->rows * self->width > 100000)
    for (size_t i = 0; i < self->width; i++) {
        missing |= code_column(&self->columns[i], table_column(attributes, i), &exceptions);
    }
    self->has_missing = missing;
    list_bins(self, exceptions);
    return self;
}

void c45_data_free(C45Data *self) {
    if (!self) {
        return;
    }
    for (size_t i = 0; i < self->width; i++) {
        g_free(self->columns[i].borrowed ? NULL : self->columns[i].codes);
        g_free(self->columns[i].levels);
    }
    g_free(self->columns);
    g_free(self->row_starts);
    g_free(self->row_bins);
    g_free(self);
}

/* The branch of `row`, or `node->branch_count` if its value is missing. */
static inline uint32_t branch_of(const C45Column *column, const C45Node *node, uint32_t row) {
    uint32_t code = column->codes[row];
    if (!column->numeric) {
        return code;
    }
    return code == column->values ? 2 : c45_is_above(node, column->levels[code]);
}

size_t c45_common_branch(const C45Data *data, const C45Node *node, C45Rows rows) {
    const C45Column *column = &data->columns[node->column];
    uint32_t taken = branch_of(column, node, rows.rows[0].row);
    for (size_t i = 1; i < rows.count; i++) {
        if (branch_of(column, node, rows.rows[i].row) != taken) {
            return node->branch_count;
        }
    }
    return taken;
}

/* Adds to each branch its share of the `missing` rows. */
static void share_missing(C45Partition *self, size_t branches, C45Rows missing) {
    g_autofree double *shares = g_new0(double, branches);
    double known = 0;
    size_t size = 0;
    for (size_t b = 0; b < branches; b++) {
        for (size_t i = 0; i < self->branches[b].count; i++) {
            shares[b] += self->branches[b].rows[i].weight;
        }
        known += shares[b];
    }
    for (size_t b = 0; b < branches; b++) {
        shares[b] = known < C45_TOLERANCE ? 1 / (double)branches : shares[b] / known;
        size += self->branches[b].count + (shares[b] > C45_TOLERANCE ? missing.count : 0);
    }
    C45Row *next = self->copies = g_new(C45Row, size + 1);
    for (size_t b = 0; b < branches; b++) {
        C45Rows *branch = &self->branches[b];
        branch->rows = memcpy(next, branch->rows, branch->count * sizeof *next);
        for (size_t i = 0; shares[b] > C45_TOLERANCE && i < missing.count; i++) {
            branch->rows[branch->count] = missing.rows[i];
            branch->rows[branch->count++].weight *= shares[b];
        }
        next += branch->count;
    }
}

C45Partition c45_partition(const C45Data *data, const C45Node *node, C45Rows rows) {
    const C45Column *column = &data->columns[node->column];
    C45Partition self = {.branches = g_new0(C45Rows, node->branch_count + 1)};
    g_autofree C45Row *unsorted = g_memdup2(rows.rows, rows.count * sizeof *rows.rows);
    g_autofree uint32_t *taken = g_new(uint32_t, rows.count);
    for (size_t i = 0; i < rows.count; i++) {
        taken[i] = branch_of(column, node, unsorted[i].row);
    }
    for (size_t i = 0; i < rows.count; i++) {
        self.branches[taken[i]].count++;
    }
    C45Row *next = rows.rows;
    for (size_t b = 0; b <= node->branch_count; b++) {
        size_t count = self.branches[b].count;
        self.branches[b] = (C45Rows){next, 0};
        next += count;
    }
    for (size_t i = 0; i < rows.count; i++) {
        C45Rows *branch = &self.branches[taken[i]];
        branch->rows[branch->count++] = unsorted[i];
    }
    if (self.branches[node->branch_count].count > 0) {
        share_missing(&self, node->branch_count, self.branches[node->branch_count]);
    }
    return self;
}

void c45_partition_clear(C45Partition *self) {
    g_free(self->branches);
    g_free(self->copies);
}

int32_t c45_heaviest_class(const double *weights, size_t classes) {
    size_t best = 0;
    for (size_t c = 1; c < classes; c++) {
        if (weights[c] > weights[best] + C45_TOLERANCE) {
            best = c;
        }
    }
    return (int32_t)best;
}

void c45_node_count(C45Node *node, const C45Data *data, C45Rows rows, int32_t fallback) {
    g_free(node->class_weights);
    node->class_weights = g_new0(double, data->classes);
    double *weights = node->class_weights, total = 0;
    if (data->classes == 2) { /* in registers */
        double first = 0, second = 0;
        for (size_t i = 0; i < rows.count; i++) {
            first += rows.rows[i].weight * (1 - rows.rows[i].class);
            second += rows.rows[i].weight * rows.rows[i].class;
        }
        total = (weights[0] = first) + (weights[1] = second);
    } else {
        for (size_t i = 0; i < rows.count; i++) {
            weights[rows.rows[i].class] += rows.rows[i].weight;
            total += rows.rows[i].weight;
        }
    }
    node->weight = total;
    node->prediction =
        node->weight > C45_TOLERANCE ? c45_heaviest_class(node->class_weights, data->classes) : fallback;
}

void c45_node_make_leaf(C45Node *node) {
    for (size_t b = 0; b < node->branch_count; b++) {
        c45_node_make_leaf(&node->branches[b]);
        g_free(node->branches[b].class_weights);
    }
    g_clear_pointer(&node->branches, g_free);
    node->branch_count = 0;
}
