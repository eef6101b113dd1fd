/* Backpropagation. A batch passes forward and back in strips of rows, and then the weights are updated in
 * strips of inputs, each while its gradient is still in cache. Threads share out strips, and no sum crosses
 * one. */
#include "learn/backprop.h"

#include <math.h>
#include <string.h>

#include "base/random.h"
#include "base/vectorized.h"
#include "learn/order.h"
#include "learn/product.h"

enum { ROW_STRIP = 102, INPUT_STRIP = 48, PATIENCE = 10, PARALLEL_WORK = 1 << 22 };
static const double STALL_TOLERANCE = 1e-4;

typedef struct {
    Matrix *weights;    /* the network's */
    Matrix *transposed; /* without the biases, for the backward pass */
    Matrix *gradient;
    Matrix *momentum;
    Matrix *energy; /* Adam's running mean of the squared gradient */
    Matrix *errors; /* of this layer's units, for each row of the batch */
    size_t units;
} Layer;

typedef struct {
    const BackpropOptions *options;
    const Matrix *rows;
    const Matrix *targets;
    Network *network;
    GPtrArray *signals;
    Layer layers[BACKPROP_MAX_HIDDEN + 1];
    size_t depth;
    size_t weight_count;
    float rate;
    size_t steps;
} Trainer;

static void transpose_strip(Layer *layer, size_t first, size_t end) {
    for (size_t unit = 0; unit < layer->units; unit++) {
        for (size_t input = first; input < end; input++) {
            matrix_row(layer->transposed, unit)[input] = matrix_row(layer->weights, input)[unit];
        }
    }
}

/* Starts the weights as Glorot and Bengio advise. */
static void add_layer(Trainer *self, size_t inputs, size_t units, size_t batch, Random *random) {
    size_t width = product_padded(units);
    Layer *layer = &self->layers[self->depth++];
    *layer = (Layer){matrix_new(inputs + 1, width),
                     matrix_new(units, product_padded(inputs)),
                     matrix_new(inputs + 1, width),
                     matrix_new(inputs + 1, width),
                     matrix_new(inputs + 1, width),
                     matrix_new(batch, width),
                     units};
    double bound =
        sqrt((self->options->activation == ACTIVATION_LOGISTIC ? 2.0 : 6.0) / (double)(inputs + units));
    for (size_t input = 0; input <= inputs; input++) {
        for (size_t unit = 0; unit < units; unit++) {
            matrix_row(layer->weights, input)[unit] = (float)(bound * (2 * random_unit(random) - 1));
        }
    }
    transpose_strip(layer, 0, inputs);
    g_ptr_array_add(self->network->layers, layer->weights);
    self->weight_count += inputs * units;
}

/* Multiplies each error by the slope of the activation that gave its output. */
VECTORIZED static void apply_slope(Activation activation, float *errors, const float *outputs, size_t count) {
    float is_tanh = activation == ACTIVATION_TANH ? 1 : 0;
    if (activation == ACTIVATION_RELU) {
#pragma omp simd
        for (size_t i = 0; i < count; i++) {
            errors[i] = outputs[i] > 0 ? errors[i] : 0;
        }
        return;
    }
#pragma omp simd
    for (size_t i = 0; i < count; i++) {
        errors[i] *= (is_tanh + outputs[i]) * (1 - outputs[i]);
    }
}

/* Finds every layer's errors for a strip of the batch, and writes each row's loss. */
static void propagate_strip(Trainer *self, const uint32_t *batch, size_t first, size_t count, float *losses) {
    for (size_t i = first; i < first + count; i++) {
        network_load(self->signals, i, matrix_row(self->rows, batch[i]));
    }
    network_forward(self->network, self->signals, first, count);
    for (size_t i = first; i < first + count; i++) {
        const float *predicted = matrix_row(self->signals->pdata[self->depth], i);
        const float *target = matrix_row(self->targets, batch[i]);
        losses[i] = 0;
        for (size_t k = 0; k < self->targets->columns; k++) {
            /* Errors too small to matter would only breed slow subnormal numbers. */
            float error = predicted[k] - target[k];
            matrix_row(self->layers[self->depth - 1].errors, i)[k] = fabsf(error) > 1e-9F ? error : 0;
            losses[i] -= target[k] > 0 ? target[k] * logf(MAX(predicted[k], 1e-7F)) : 0;
        }
    }
    for (size_t i = self->depth - 1; i > 0; i--) {
        const Layer *layer = &self->layers[i];
        Matrix *before = self->layers[i - 1].errors;
        product_compute(&(Product){count, layer->units, before->columns, matrix_row(layer->errors, first),
                                   layer->errors->columns, 1, layer->transposed->values,
                                   matrix_row(before, first)});
        apply_slope(self->options->activation, matrix_row(before, first),
                    matrix_row(self->signals->pdata[i], first), count * before->columns);
    }
}

typedef struct {
    Solver solver;
    float rate;
    float per_row; /* turns a batch's sum into its mean */
    float l2;
} Step;

static inline float flush_tiny(float value) {
    return fabsf(value) > 1e-17F ? value : 0;
}

VECTORIZED static void take_step(Layer *layer, size_t first_row, size_t rows, Step step) {
    float *weights = matrix_row(layer->weights, first_row);
    const float *gradient = matrix_row(layer->gradient, first_row);
    float *momentum = matrix_row(layer->momentum, first_row);
    float *energy = matrix_row(layer->energy, first_row);
    size_t count = rows * layer->weights->columns;
    if (step.solver == SOLVER_SGD) {
#pragma omp simd
        for (size_t i = 0; i < count; i++) {
            float push = step.rate * step.per_row * (gradient[i] + step.l2 * weights[i]);
            momentum[i] = flush_tiny(0.9F * momentum[i] - push);
            weights[i] += 0.9F * momentum[i] - push;
        }
        return;
    }
#pragma omp simd
    for (size_t i = 0; i < count; i++) {
        float slope = flush_tiny(step.per_row * (gradient[i] + step.l2 * weights[i]));
        momentum[i] = flush_tiny(0.9F * momentum[i] + 0.1F * slope);
        energy[i] = 0.999F * energy[i] + 0.001F * slope * slope + 1e-30F;
        weights[i] -= step.rate * momentum[i] / (sqrtf(energy[i]) + 1e-8F);
    }
}

static void update_strip(Trainer *self, size_t index, size_t first, size_t count, Step step) {
    Layer *layer = &self->layers[index];
    const Matrix *in = self->signals->pdata[index];
    size_t inputs = layer->weights->rows - 1;
    size_t end = MIN(first + INPUT_STRIP, inputs);
    product_compute(&(Product){end - first, count, layer->errors->columns, in->values + first, 1, in->columns,
                               layer->errors->values, matrix_row(layer->gradient, first)});
    take_step(layer, first, end - first, step);
    if (index > 0) {
        transpose_strip(layer, first, end);
    }
    if (end == inputs) {
        const float one = 1; /* the input of the biases */
        product_compute(&(Product){1, count, layer->errors->columns, &one, 0, 0, layer->errors->values,
                                   matrix_row(layer->gradient, inputs)});
        step.l2 = 0;
        take_step(layer, inputs, 1, step);
    }
}

static void train_batch(Trainer *self, const uint32_t *batch, size_t count, float *losses) {
    Step step = {self->options->solver, self->rate, 1 / (float)count, self->options->l2};
    double steps = (double)++self->steps;
    if (step.solver == SOLVER_ADAM) {
        step.rate *= (float)(sqrt(1 - pow(0.999, steps)) / (1 - pow(0.9, steps)));
    }
#pragma omp parallel if (count * self->weight_count > PARALLEL_WORK)
    {
#pragma omp for
        for (size_t first = 0; first < count; first += ROW_STRIP) {
            propagate_strip(self, batch, first, MIN(ROW_STRIP, count - first), losses);
        }
        for (size_t i = 0; i < self->depth; i++) {
#pragma omp for nowait
            for (size_t first = 0; first < self->layers[i].weights->rows - 1; first += INPUT_STRIP) {
                update_strip(self, i, first, count, step);
            }
        }
    }
}

static void train_epochs(Trainer *self, size_t batch, Random *random) {
    size_t rows = self->rows->rows;
    g_autofree uint32_t *order = order_identity(rows);
    g_autofree float *losses = g_new(float, rows);
    double best = INFINITY;
    for (size_t epoch = 0, stalled = 0; epoch < self->options->epochs; epoch++) {
        random_shuffle(random, order, rows);
        for (size_t first = 0; first < rows; first += batch) {
            train_batch(self, order + first, MIN(batch, rows - first), losses + first);
        }
        double loss = 0;
        for (size_t row = 0; row < rows; row++) {
            loss += losses[row] / (double)rows;
        }
        stalled = loss < best - STALL_TOLERANCE ? 0 : stalled + 1;
        best = MIN(best, loss);
        if (stalled > PATIENCE) {
            if (!self->options->adaptive || self->rate < 1e-6F) {
                return;
            }
            self->rate /= 5;
            stalled = 0;
        }
    }
}

Network *backprop_train(const Matrix *rows, const Matrix *targets, const BackpropOptions *options) {
    Random random = random_seeded(options->seed, 0);
    size_t batch = MIN(options->batch, rows->rows);
    Trainer self = {options, rows, targets, network_new(options->activation, targets->columns),
                    .rate = options->rate};
    size_t inputs = rows->columns;
    for (const unsigned *units = options->hidden; *units; inputs = *units++) {
        add_layer(&self, inputs, *units, batch, &random);
    }
    add_layer(&self, inputs, targets->columns, batch, &random);
    self.signals = network_new_signals(self.network, batch);

    train_epochs(&self, batch, &random);

    g_ptr_array_unref(self.signals);
    for (Layer *layer = self.layers; layer < self.layers + self.depth; layer++) {
        matrix_free(layer->transposed);
        matrix_free(layer->gradient);
        matrix_free(layer->momentum);
        matrix_free(layer->energy);
        matrix_free(layer->errors);
    }
    return self.network;
}
