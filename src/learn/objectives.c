/* The derivatives of each loss. */
#include "learn/objectives.h"

#include <math.h>
#include <string.h>

static void derive_squared(const void *data, const float *scores, float *gradients, float *hessians) {
    const Matrix *targets = data;
    for (size_t row = 0; row < targets->rows; row++) {
        gradients[row] = scores[row] - targets->values[row];
        hessians[row] = 1;
    }
}

Objective objective_squared(const Matrix *targets) {
    double total = 0;
    for (size_t row = 0; row < targets->rows; row++) {
        total += targets->values[row];
    }
    return (Objective){1, derive_squared, targets, (float)(total / (double)targets->rows)};
}

/* Turns one row's `chances` into hessians. */
static void softmax_curvature(const float *chances, float *hessians, size_t classes) {
    float redundancy = (float)classes / (float)(classes - 1); /* one of the scores is implied by the others */
    for (size_t k = 0; k < classes; k++) {
        hessians[k] = redundancy * chances[k] * (1 - chances[k]);
    }
}

static void derive_softmax(const void *data, const float *scores, float *gradients, float *hessians) {
    const Matrix *targets = data;
    size_t classes = targets->columns;
    memcpy(gradients, scores, targets->rows * classes * sizeof *scores);
    for (size_t row = 0; row < targets->rows; row++) {
        float *chances = gradients + row * classes;
        floats_softmax(chances, classes);
        softmax_curvature(chances, hessians + row * classes, classes);
        for (size_t k = 0; k < classes; k++) {
            chances[k] -= matrix_row(targets, row)[k];
        }
    }
}

Objective objective_softmax(const Matrix *targets) {
    return (Objective){targets->columns, derive_softmax, targets, 0};
}

void objective_joint_read(float scores[JOINT_OUTPUTS]) {
    floats_softmax(scores, LEVEL_COUNT);
    scores[LEVEL_COUNT] = 1 / (1 + expf(-scores[LEVEL_COUNT]));
}

static void derive_joint(const void *dataset, const float *scores, float *gradients, float *hessians) {
    const Dataset *data = dataset;
    memcpy(gradients, scores, dataset_size(data) * JOINT_OUTPUTS * sizeof *scores);
    for (size_t row = 0; row < dataset_size(data); row++) {
        float *chances = gradients + row * JOINT_OUTPUTS;
        objective_joint_read(chances);
        softmax_curvature(chances, hessians + row * JOINT_OUTPUTS, LEVEL_COUNT);
        hessians[row * JOINT_OUTPUTS + LEVEL_COUNT] = chances[LEVEL_COUNT] * (1 - chances[LEVEL_COUNT]);
        chances[level_of(data->examples[row].target)] -= 1;
        chances[LEVEL_COUNT] -= data->examples[row].target;
    }
}

Objective objective_joint(const Dataset *data) {
    return (Objective){JOINT_OUTPUTS, derive_joint, data, 0};
}

/* Returns the weight of a row of each group. They average 1 over the rows. */
static float *group_weights(const Grouped *self, size_t groups) {
    float *weights = g_new0(float, groups);
    for (size_t row = 0; row < dataset_size(self->data); row++) {
        weights[self->data->examples[row].group]++;
    }
    float total = 0;
    for (size_t group = 0; group < groups; group++) {
        total += weights[group] > 0 ? powf(weights[group], 1 - self->damping) : 0;
    }
    for (size_t group = 0; group < groups; group++) {
        weights[group] =
            powf(MAX(weights[group], 1), -self->damping) * (float)dataset_size(self->data) / total;
    }
    return weights;
}

/* A group's offset is one Newton step on its rows, shrunk for a small group. What the offsets share is left
 * for the trees to learn. */
static void derive_grouped(const void *grouped, const float *scores, float *gradients, float *hessians) {
    const float shrinkage = 5;
    const Grouped *self = grouped;
    self->loss.derive(self->loss.data, scores, gradients, hessians);
    size_t outputs = self->loss.outputs;
    size_t groups = dataset_group_limit(self->data);
    g_autofree float *weights = group_weights(self, groups);
    for (size_t k = 0; k < outputs; k++) {
        g_autofree float *offsets = g_new0(float, groups);
        g_autofree float *curvatures = g_new0(float, groups);
        for (size_t row = 0; row < dataset_size(self->data); row++) {
            offsets[self->data->examples[row].group] -= gradients[row * outputs + k];
            curvatures[self->data->examples[row].group] += hessians[row * outputs + k];
        }
        float shared = 0;
        float total = 1e-9F;
        for (size_t group = 0; group < groups; group++) {
            offsets[group] /= curvatures[group] + shrinkage;
            shared += weights[group] * curvatures[group] * offsets[group];
            total += weights[group] * curvatures[group];
        }
        for (size_t row = 0; row < dataset_size(self->data); row++) {
            size_t group = self->data->examples[row].group;
            size_t cell = row * outputs + k;
            hessians[cell] *= weights[group];
            gradients[cell] =
                weights[group] * gradients[cell] + hessians[cell] * (offsets[group] - shared / total);
        }
    }
}

Objective objective_grouped(const Grouped *grouped) {
    return (Objective){grouped->loss.outputs, derive_grouped, grouped, grouped->loss.start};
}
