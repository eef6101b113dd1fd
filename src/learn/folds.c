/* Folds by group: the largest group first, each into the fold that is emptiest so far. */
#include "learn/folds.h"

#include "base/random.h"
#include "learn/order.h"

Folds *folds_by_group(const Dataset *data, unsigned count, uint64_t seed) {
    g_assert(count <= FOLDS_MAX);
    size_t groups = dataset_group_limit(data);
    g_autofree float *sizes = g_new0(float, groups);
    for (size_t row = 0; row < dataset_size(data); row++) {
        sizes[data->examples[row].group]++;
    }

    /* Shuffling first lets the seed decide among groups of equal size. */
    g_autofree uint32_t *shuffled = order_identity(groups);
    Random random = random_seeded(seed, groups);
    random_shuffle(&random, shuffled, groups);
    g_autoptr(Matrix) shuffled_sizes = matrix_take_rows(&(Matrix){groups, 1, sizes}, shuffled, groups);
    g_autofree uint32_t *order = order_descending(shuffled_sizes->values, groups);

    Folds *self = g_malloc0(sizeof(Folds) + dataset_size(data));
    g_autofree uint8_t *fold_of_group = g_new0(uint8_t, groups);
    float room[FOLDS_MAX] = {0};
    for (size_t i = 0; i < groups && shuffled_sizes->values[order[i]] > 0; i++) {
        uint32_t group = shuffled[order[i]];
        fold_of_group[group] = (uint8_t)floats_argmax(room, count);
        room[fold_of_group[group]] -= sizes[group];
        self->count = MAX(self->count, fold_of_group[group] + 1U);
    }
    for (size_t row = 0; row < dataset_size(data); row++) {
        self->of_row[row] = fold_of_group[data->examples[row].group];
    }
    return self;
}

Dataset *folds_part(const Folds *self, const Dataset *data, unsigned fold, bool tested) {
    g_autofree uint32_t *rows = g_new(uint32_t, dataset_size(data));
    size_t count = 0;
    for (size_t row = 0; row < dataset_size(data); row++) {
        rows[count] = (uint32_t)row;
        count += (self->of_row[row] == fold) == tested;
    }
    return dataset_take_rows(data, rows, count);
}
