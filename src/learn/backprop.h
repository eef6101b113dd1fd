/* Training a multilayer perceptron by mini-batch gradient descent on cross-entropy. */
#pragma once

#include "learn/network.h"

enum { BACKPROP_MAX_HIDDEN = 8 };

typedef enum { SOLVER_ADAM, SOLVER_SGD } Solver;

typedef struct {
    unsigned hidden[BACKPROP_MAX_HIDDEN + 1]; /* units of each hidden layer; ends in 0 */
    Activation activation;
    Solver solver; /* SGD has Nesterov momentum of 0.9 */
    float rate;
    bool adaptive;   /* when the loss stalls, divide the rate by five instead of stopping */
    unsigned epochs; /* at most; training stops when the loss has stalled for ten */
    unsigned batch;
    float l2;
    uint64_t seed;
} BackpropOptions;

/* Each row of `targets` is a distribution over the classes. The result does not depend on the thread count.
 */
Network *backprop_train(const Matrix *rows, const Matrix *targets, const BackpropOptions *options);
