/* Filters, and SMOTEENN (Batista et al.): SMOTE fills every level up to the largest with points between near
 * rows of that level, and edited nearest neighbours then drops each row that has a neighbour of another. */
#include "learn/cleaning.h"

#include <math.h>
#include <string.h>

#include "base/random.h"
#include "learn/nearest.h"
#include "learn/order.h"

enum { OUTLIER_DEVIATIONS = 3, SMOTE_NEIGHBOURS = 5, EDIT_NEIGHBOURS = 3 };

typedef void MarkRows(const Dataset *data, bool *dropped);

static void drop_rows(Dataset **data, MarkRows *mark) {
    g_autofree bool *dropped = g_new0(bool, dataset_size(*data));
    mark(*data, dropped);
    g_autofree uint32_t *kept = g_new(uint32_t, dataset_size(*data));
    size_t count = 0;
    for (size_t row = 0; row < dataset_size(*data); row++) {
        kept[count] = (uint32_t)row;
        count += !dropped[row];
    }
    if (count > 0) {
        g_autoptr(Dataset) before = *data;
        *data = dataset_take_rows(before, kept, count);
    }
}

static void mark_trivial(const Dataset *data, bool *dropped) {
    for (size_t row = 0; row < dataset_size(data); row++) {
        dropped[row] = data->examples[row].trivial;
    }
}

static void mark_outliers(const Dataset *data, bool *dropped) {
    g_autoptr(Matrix) columns = matrix_transpose(data->rows);
    for (size_t i = 0; i < columns->rows; i++) {
        float *values = matrix_row(columns, i);
        floats_standardise(values, columns->columns);
        float limit = OUTLIER_DEVIATIONS / sqrtf((float)columns->columns);
        for (size_t row = 0; row < columns->columns; row++) {
            dropped[row] |= fabsf(values[row]) >= limit;
        }
    }
}

static void mark_contradicted(const Dataset *data, bool *dropped) {
    if (dataset_size(data) <= EDIT_NEIGHBOURS) {
        return;
    }
    g_autofree uint32_t *neighbours = nearest_rows(data->rows, EDIT_NEIGHBOURS);
    for (size_t i = 0; i < dataset_size(data) * EDIT_NEIGHBOURS; i++) {
        size_t row = i / EDIT_NEIGHBOURS;
        dropped[row] |=
            level_of(data->examples[neighbours[i]].target) != level_of(data->examples[row].target);
    }
}

/* Writes `count` new rows of one level into `grown`, from row `first` on. */
static void synthesise(const Dataset *level, Dataset *grown, size_t first, size_t count, Random *random) {
    size_t choices = MIN(SMOTE_NEIGHBOURS, dataset_size(level) - 1);
    g_autofree uint32_t *neighbours = nearest_rows(level->rows, choices);
    for (size_t row = first; row < first + count; row++) {
        size_t pair = random_below(random, (uint32_t)(dataset_size(level) * choices));
        size_t from = pair / choices;
        size_t to = neighbours[pair];
        float along = (float)random_unit(random);
        for (size_t i = 0; i < level->rows->columns; i++) {
            float start = matrix_row(level->rows, from)[i];
            matrix_row(grown->rows, row)[i] = start + along * (matrix_row(level->rows, to)[i] - start);
        }
        grown->examples[row] = level->examples[from];
        grown->examples[row].target += along * (level->examples[to].target - level->examples[from].target);
    }
}

static Dataset *oversample(const Dataset *data, uint64_t seed) {
    size_t size = dataset_size(data);
    g_autofree uint32_t *members = g_new(uint32_t, LEVEL_COUNT * size);
    size_t counts[LEVEL_COUNT] = {0};
    size_t largest = 0;
    for (size_t row = 0; row < size; row++) {
        unsigned level = level_of(data->examples[row].target);
        members[level * size + counts[level]++] = (uint32_t)row;
        largest = MAX(largest, counts[level]);
    }
    Dataset *grown = dataset_new((const char *const *)data->features, LEVEL_COUNT * largest);
    memcpy(grown->rows->values, data->rows->values, size * data->rows->columns * sizeof(float));
    memcpy(grown->examples, data->examples, size * sizeof(Example));
    size_t filled = size;
    for (unsigned level = 0; level < LEVEL_COUNT; level++) {
        if (counts[level] >= 2 && counts[level] < largest) {
            g_autoptr(Dataset) alike = dataset_take_rows(data, members + level * size, counts[level]);
            Random random = random_seeded(seed, level);
            synthesise(alike, grown, filled, largest - counts[level], &random);
            filled += largest - counts[level];
        }
    }
    grown->rows->rows = filled;
    return grown;
}

Dataset *cleaning_apply(const Dataset *data, Cleaning steps, uint64_t seed) {
    g_autofree uint32_t *all = order_identity(dataset_size(data));
    Dataset *cleaned = dataset_take_rows(data, all, dataset_size(data));
    if (steps.drop_trivial) {
        drop_rows(&cleaned, mark_trivial);
    }
    if (steps.drop_outliers) {
        drop_rows(&cleaned, mark_outliers);
    }
    if (steps.balance) {
        g_autoptr(Dataset) filtered = cleaned;
        cleaned = oversample(filtered, seed);
        drop_rows(&cleaned, mark_contradicted);
    }
    return cleaned;
}
