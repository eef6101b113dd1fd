/* The forward pass of the perceptron. */
#include "learn/network.h"

#include <math.h>
#include <string.h>

#include "base/vectorized.h"
#include "learn/product.h"

enum { PREDICTION_BATCH = 96 };

Network *network_new(Activation activation, size_t outputs) {
    Network *self = g_new(Network, 1);
    *self = (Network){activation, outputs, g_ptr_array_new_with_free_func((GDestroyNotify)matrix_free)};
    return self;
}

void network_free(Network *self) {
    if (self) {
        g_ptr_array_unref(self->layers);
    }
    g_free(self);
}

/* Lambert's continued fraction, within 1e-4 of tanh, in a form that vectorises. */
static inline float fast_tanh(float x) {
    const float limit = 4.97F; /* where the fraction reaches 1 */
    x = x > -limit ? x : -limit;
    x = x < limit ? x : limit;
    float xx = x * x;
    return x * (135135 + xx * (17325 + xx * (378 + xx))) / (135135 + xx * (62370 + xx * (3150 + xx * 28)));
}

VECTORIZED static void activate(Activation activation, float *values, const float *biases, size_t count) {
    if (activation == ACTIVATION_RELU) {
#pragma omp simd
        for (size_t i = 0; i < count; i++) {
            float sum = values[i] + biases[i];
            values[i] = sum > 0 ? sum : 0;
        }
        return;
    }
    /* logistic(x) = (1 + tanh(x / 2)) / 2 */
    float scale = activation == ACTIVATION_TANH ? 1 : 0.5F;
#pragma omp simd
    for (size_t i = 0; i < count; i++) {
        values[i] = 1 - scale + scale * fast_tanh(scale * (values[i] + biases[i]));
    }
}

GPtrArray *network_new_signals(const Network *self, size_t rows) {
    GPtrArray *signals = g_ptr_array_new_with_free_func((GDestroyNotify)matrix_free);
    g_ptr_array_add(signals, matrix_new(rows, ((const Matrix *)self->layers->pdata[0])->rows - 1));
    for (size_t i = 0; i < self->layers->len; i++) {
        g_ptr_array_add(signals, matrix_new(rows, ((const Matrix *)self->layers->pdata[i])->columns));
    }
    return signals;
}

void network_load(GPtrArray *signals, size_t position, const float *inputs) {
    Matrix *first = signals->pdata[0];
    float *row = matrix_row(first, position);
    for (size_t i = 0; i < first->columns; i++) {
        row[i] = isnan(inputs[i]) ? 0 : inputs[i];
    }
}

void network_forward(const Network *self, GPtrArray *signals, size_t first, size_t count) {
    for (size_t i = 0; i < self->layers->len; i++) {
        const Matrix *weights = self->layers->pdata[i];
        const Matrix *in = signals->pdata[i];
        Matrix *out = signals->pdata[i + 1];
        product_compute(&(Product){count, weights->rows - 1, weights->columns, matrix_row(in, first),
                                   in->columns, 1, weights->values, matrix_row(out, first)});
        const float *biases = matrix_row(weights, weights->rows - 1);
        for (size_t row = first; row < first + count; row++) {
            float *values = matrix_row(out, row);
            if (i + 1 < self->layers->len) {
                activate(self->activation, values, biases, out->columns);
                continue;
            }
            for (size_t k = 0; k < self->outputs; k++) {
                values[k] += biases[k];
            }
            floats_softmax(values, self->outputs);
        }
    }
}

Matrix *network_predict(const Network *self, const Matrix *rows) {
    Matrix *probabilities = matrix_new(rows->rows, self->outputs);
    g_autoptr(GPtrArray) signals = network_new_signals(self, PREDICTION_BATCH);
    for (size_t first = 0; first < rows->rows; first += PREDICTION_BATCH) {
        size_t count = MIN(PREDICTION_BATCH, rows->rows - first);
        for (size_t i = 0; i < count; i++) {
            network_load(signals, i, matrix_row(rows, first + i));
        }
        network_forward(self, signals, 0, count);
        for (size_t i = 0; i < count; i++) {
            memcpy(matrix_row(probabilities, first + i), matrix_row(signals->pdata[signals->len - 1], i),
                   self->outputs * sizeof(float));
        }
    }
    return probabilities;
}

bool network_is_sound(const Network *self, size_t inputs) {
    if (self->activation >= ACTIVATION_COUNT || self->layers->len == 0 || self->outputs == 0) {
        return false;
    }
    const Matrix *before = NULL;
    for (size_t i = 0; i < self->layers->len; i++) {
        const Matrix *layer = self->layers->pdata[i];
        if (layer->rows < 2 ||
            (before ? product_padded(layer->rows - 1) != before->columns : layer->rows - 1 != inputs)) {
            return false;
        }
        before = layer;
    }
    return before->columns == product_padded(self->outputs);
}
