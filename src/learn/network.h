/* A multilayer perceptron whose outputs are class probabilities. */
#pragma once

#include "learn/matrix.h"

typedef enum { ACTIVATION_RELU, ACTIVATION_TANH, ACTIVATION_LOGISTIC, ACTIVATION_COUNT } Activation;

typedef struct {
    Activation activation;
    size_t outputs;
    /* Matrix: a row for each input and a last one of biases; a column for each unit, padded with unused ones
     * to product_padded. A layer's inputs are the real units of the one before. */
    GPtrArray *layers;
} Network;

/* Returns a network with no layers. */
Network *network_new(Activation activation, size_t outputs);
void network_free(Network *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Network, network_free)

/* Returns a row of probabilities for each row. A missing value counts as zero. */
Matrix *network_predict(const Network *self, const Matrix *rows);

/* Returns whether the layers fit each other and `inputs`, as must be checked of a network read from a file.
 */
bool network_is_sound(const Network *self, size_t inputs);

/* Working memory for up to `rows` rows: a Matrix for the inputs, and one for each layer's outputs. */
GPtrArray *network_new_signals(const Network *self, size_t rows);

/* Copies one row of inputs into row `position` of the signals. */
void network_load(GPtrArray *signals, size_t position, const float *inputs);

/* Computes the signals of every layer, for `count` rows from `first` on. */
void network_forward(const Network *self, GPtrArray *signals, size_t first, size_t count);
