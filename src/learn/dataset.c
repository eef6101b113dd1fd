/* Creating and slicing data sets. */
#include "learn/dataset.h"

unsigned level_of(float target) {
    unsigned level = 0;
    while (level + 1 < LEVEL_COUNT && target > (float)(level + 1) / LEVEL_COUNT) {
        level++;
    }
    return level;
}

Dataset *dataset_new(const char *const *features, size_t rows) {
    Dataset *self = g_new(Dataset, 1);
    self->features = g_strdupv((GStrv)features);
    self->rows = matrix_new(rows, g_strv_length(self->features));
    self->examples = g_new0(Example, rows + 1);
    return self;
}

void dataset_free(Dataset *self) {
    if (!self) {
        return;
    }
    g_strfreev(self->features);
    matrix_free(self->rows);
    g_free(self->examples);
    g_free(self);
}

Dataset *dataset_take_rows(const Dataset *self, const uint32_t *rows, size_t count) {
    Dataset *taken = g_new(Dataset, 1);
    *taken = (Dataset){g_strdupv(self->features), matrix_take_rows(self->rows, rows, count),
                       g_new(Example, count + 1)};
    for (size_t i = 0; i < count; i++) {
        taken->examples[i] = self->examples[rows[i]];
    }
    return taken;
}

Dataset *dataset_take_features(const Dataset *self, const uint32_t *features, size_t count) {
    Dataset *taken = g_new(Dataset, 1);
    *taken = (Dataset){g_new0(char *, count + 1), matrix_take_columns(self->rows, features, count),
                       g_memdup2(self->examples, (dataset_size(self) + 1) * sizeof(Example))};
    for (size_t i = 0; i < count; i++) {
        taken->features[i] = g_strdup(self->features[features[i]]);
    }
    return taken;
}

float *dataset_targets(const Dataset *self) {
    float *targets = g_new0(float, dataset_size(self) + 1);
    for (size_t row = 0; row < dataset_size(self); row++) {
        targets[row] = self->examples[row].target;
    }
    return targets;
}

size_t dataset_group_limit(const Dataset *self) {
    size_t limit = 1;
    for (size_t row = 0; row < dataset_size(self); row++) {
        limit = MAX(limit, self->examples[row].group + 1);
    }
    return limit;
}
