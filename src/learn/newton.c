/* Split finding for boosted trees. Derivatives are summed in fixed point: the larger child's histogram is
 * then exactly its parent's less its sibling's, and no sum depends on the order of its terms. */
#include "learn/newton.h"

#include "base/vectorized.h"
#include "learn/order.h"

#include <math.h>
#include <string.h>

typedef int32_t Sums __attribute__((vector_size(16)));
enum { GRADIENT, HESSIAN, COUNT };

enum {
    GROUP = 4,               /* features whose histograms are filled in one pass over the rows */
    PARALLEL_WORK = 1 << 15, /* histogram cells touched that pay for waking another thread */
};

typedef struct {
    Sums total;
    float low; /* monotone constraints above this node bound its value */
    float high;
    Sums *histograms; /* of all the tree's features, end to end */
} NodeState;

struct Newton {
    Criterion criterion;
    const Bins *bins;
    const BoostOptions *options;
    NewtonTask task;
    float gradient_unit;
    float hessian_unit;
    Sums *of_row;
    uint32_t *features; /* those of this tree come first */
    size_t feature_count;
    size_t *offsets;   /* of each of those features within a node's histograms */
    Split *candidates; /* two children x those features */
    NodeState *nodes;
    GPtrArray *buffers; /* histograms, reused from tree to tree */
    size_t buffers_used;
    size_t buffer_length;
};

static Sums *take_buffer(Newton *self) {
    if (self->buffers_used == self->buffers->len) {
        g_ptr_array_add(self->buffers, g_new(Sums, self->buffer_length));
    }
    return self->buffers->pdata[self->buffers_used++];
}

/* Keeps the divisor positive where no row has curvature. */
static float penalty(const Newton *self) {
    return self->options->l2 + 1e-12F;
}

static inline float newton_step(float gradient, float curvature, float low, float high) {
    float step = -gradient / curvature;
    step = step < low ? low : step;
    return step > high ? high : step;
}

static inline float loss_saved(float gradient, float curvature, float step) {
    return -step * (2 * gradient + curvature * step);
}

static float node_step(const Newton *self, const NodeState *node) {
    return newton_step((float)node->total[GRADIENT] * self->gradient_unit,
                       (float)node->total[HESSIAN] * self->hessian_unit + penalty(self), node->low,
                       node->high);
}

/* The sums to the left of each cut, a lane to an array so that many cuts are rated at once. */
typedef struct {
    int32_t gradient[BIN_LIMIT];
    int32_t hessian[BIN_LIMIT];
    int32_t count[BIN_LIMIT];
} Cuts;

/* Writes the loss saved by cuts `first` to `end` - 1, or zero where a cut is not allowed; returns the
 * largest. */
VECTORIZED static float rate_cuts(const Newton *self, const NodeState *node, const Cuts *cuts, size_t first,
                                  size_t end, float direction, float *saved) {
    const int32_t gradient = node->total[GRADIENT];
    const int32_t hessian = node->total[HESSIAN];
    const float gradient_unit = self->gradient_unit;
    const float hessian_unit = self->hessian_unit;
    const float l2 = penalty(self);
    const float least = self->options->min_hessian + l2;
    const float low = node->low;
    const float high = node->high;
    float best = 0;
#pragma omp simd reduction(max : best)
    for (size_t i = first; i < end; i++) {
        float left_g = (float)cuts->gradient[i] * gradient_unit;
        float right_g = (float)(gradient - cuts->gradient[i]) * gradient_unit;
        float left_h = (float)cuts->hessian[i] * hessian_unit + l2;
        float right_h = (float)(hessian - cuts->hessian[i]) * hessian_unit + l2;
        float left = newton_step(left_g, left_h, low, high);
        float right = newton_step(right_g, right_h, low, high);
        int allowed = (left_h >= least) & (right_h >= least) & (direction * (right - left) >= 0);
        float value =
            (loss_saved(left_g, left_h, left) + loss_saved(right_g, right_h, right)) * (float)allowed;
        saved[i] = value;
        best = value > best ? value : best;
    }
    return best;
}

/* Improves `best`, whose gain is the loss saved by both children, with the cuts of one feature. */
static void scan_cuts(const Newton *self, const NodeState *node, uint32_t feature, const Sums *histogram,
                      bool missing_right, Split *best) {
    const BinnedColumn *column = &self->bins->column[feature];
    int32_t min_leaf = (int32_t)self->options->min_leaf;
    int32_t most = node->total[COUNT] - min_leaf;
    size_t first = missing_right ? 1 : 0;
    Sums left = histogram[first];
    while (left[COUNT] < min_leaf && first + 1 < column->count) {
        left += histogram[++first];
    }
    if (left[COUNT] < min_leaf) {
        return;
    }
    Cuts cuts;
    size_t end = first;
    while (left[COUNT] <= most) {
        cuts.gradient[end] = left[GRADIENT];
        cuts.hessian[end] = left[HESSIAN];
        cuts.count[end] = left[COUNT];
        if (++end == column->count) {
            break;
        }
        left += histogram[end];
    }
    float saved[BIN_LIMIT];
    float direction = self->options->monotone ? (float)self->options->monotone[feature] : 0;
    float top = rate_cuts(self, node, &cuts, first, end, direction, saved);
    if (top <= best->gain) {
        return;
    }
    size_t bin = first;
    while (bin + 1 < end && saved[bin] != top) {
        bin++;
    }
    if (histogram[BIN_MISSING][COUNT] == 0) { /* a value missing only later follows the majority */
        missing_right = 2 * cuts.count[bin] < node->total[COUNT];
    }
    *best = (Split){top, column->upper[bin], (uint16_t)feature, (uint8_t)bin, (uint8_t)missing_right};
}

static Split best_cut(const Newton *self, const NodeState *node, size_t slot, float to_beat) {
    const Sums *histogram = node->histograms + self->offsets[slot];
    Split best = {.gain = to_beat};
    scan_cuts(self, node, self->features[slot], histogram, false, &best);
    if (histogram[BIN_MISSING][COUNT] > 0) {
        scan_cuts(self, node, self->features[slot], histogram, true, &best);
    }
    return best;
}

static void fill_histograms(const Newton *self, const Leaf *leaf, size_t first, size_t end) {
    Sums *histograms = self->nodes[leaf->node].histograms;
    memset(histograms + self->offsets[first], 0, (self->offsets[end] - self->offsets[first]) * sizeof(Sums));
    Sums unused[GROUP][BIN_LIMIT]; /* one each, or their sums could overflow */
    if (end - first < GROUP) {
        memset(unused, 0, sizeof unused);
    }
    const uint8_t *bins[GROUP];
    Sums *cells[GROUP];
    for (size_t k = 0; k < GROUP; k++) {
        bins[k] = self->bins->column[self->features[MIN(first + k, end - 1)]].of_row;
        cells[k] = first + k < end ? histograms + self->offsets[first + k] : unused[k];
    }
    const uint32_t *rows = leaf->rows;
    const Sums *of_row = self->of_row;
    for (size_t i = 0, count = leaf->count; i < count; i++) {
        uint32_t row = rows[i];
        Sums sums = of_row[row];
#pragma GCC unroll 4
        for (size_t k = 0; k < GROUP; k++) {
            cells[k][bins[k][row]] += sums;
        }
    }
}

static float saved_as_leaf(const Newton *self, const NodeState *node) {
    return loss_saved((float)node->total[GRADIENT] * self->gradient_unit,
                      (float)node->total[HESSIAN] * self->hessian_unit + penalty(self),
                      node_step(self, node));
}

/* Finds the best splits of `small` and of its sibling `large`, if any, which holds their parent's histograms.
 */
static void find_splits(Newton *self, Leaf *small, Leaf *large) {
    Leaf *leaves[2] = {small, large};
    size_t leaf_count = large ? 2 : 1;
    size_t features = self->feature_count;
    self->nodes[small->node].histograms = take_buffer(self);
    float unsplit[2] = {0};
    for (size_t i = 0; i < leaf_count; i++) {
        unsplit[i] = saved_as_leaf(self, &self->nodes[leaves[i]->node]);
    }

#pragma omp parallel for if (small->count * features + 4 * self->offsets[features] > PARALLEL_WORK)
    for (size_t first = 0; first < features; first += GROUP) {
        size_t end = MIN(first + GROUP, features);
        fill_histograms(self, small, first, end);
        if (large) {
            Sums *rest = self->nodes[large->node].histograms;
            const Sums *part = self->nodes[small->node].histograms;
            for (size_t cell = self->offsets[first], stop = self->offsets[end]; cell < stop; cell++) {
                rest[cell] -= part[cell];
            }
        }
        for (size_t i = 0; i < leaf_count; i++) {
            float to_beat = MAX(unsplit[i], 0) * (1 + 1e-5F); /* a smaller gain is rounding */
            for (size_t slot = first; slot < end; slot++) {
                Split split = best_cut(self, &self->nodes[leaves[i]->node], slot, to_beat);
                self->candidates[i * features + slot] = split.gain > to_beat ? split : (Split){0};
                to_beat = split.gain;
            }
        }
    }
    for (size_t i = 0; i < leaf_count; i++) {
        Split *best = &leaves[i]->split;
        for (size_t slot = 0; slot < features; slot++) {
            if (self->candidates[i * features + slot].gain > best->gain) {
                *best = self->candidates[i * features + slot];
            }
        }
        if (best->gain > 0) {
            best->gain -= unsplit[i];
        }
    }
}

static Sums sum_rows(const Newton *self, const Leaf *leaf) {
    Sums total = {0};
    for (size_t i = 0; i < leaf->count; i++) {
        total += self->of_row[leaf->rows[i]];
    }
    return total;
}

/* Scales the derivatives so that even their sum over every row fits a lane. */
static void fix_point(Newton *self, const Leaf *root) {
    const NewtonTask *task = &self->task;
    double gradients = 1e-20;
    double hessians = 1e-20;
    for (size_t i = 0; i < root->count; i++) {
        gradients += fabsf(task->gradients[root->rows[i] * task->stride]);
        hessians += task->hessians[root->rows[i] * task->stride];
    }
    self->gradient_unit = (float)(gradients * 0x1p-30);
    self->hessian_unit = (float)(hessians * 0x1p-30);
    for (size_t i = 0; i < root->count; i++) {
        size_t row = root->rows[i];
        float gradient = task->gradients[row * task->stride] / self->gradient_unit;
        float hessian = task->hessians[row * task->stride] / self->hessian_unit;
        self->of_row[row] =
            (Sums){(int32_t)(gradient + copysignf(0.5F, gradient)), (int32_t)(hessian + 0.5F), 1};
    }
}

static void open_root(Criterion *criterion, Leaf *root, float *values, bool may_split) {
    Newton *self = (Newton *)criterion;
    fix_point(self, root);
    const float bound = 1e9F;
    self->nodes[0] = (NodeState){sum_rows(self, root), -bound, bound, NULL};
    values[0] = self->options->rate * node_step(self, &self->nodes[0]);
    if (may_split) {
        find_splits(self, root, NULL);
    }
}

static void open_children(Criterion *criterion, const Leaf *parent, Leaf children[2], float *values,
                          bool may_split) {
    Newton *self = (Newton *)criterion;
    NodeState *pair = &self->nodes[children[0].node];
    size_t small = children[1].count < children[0].count;
    pair[0] = pair[1] = self->nodes[parent->node];
    pair[small].total = sum_rows(self, &children[small]);
    pair[!small].total -= pair[small].total;

    float steps[2] = {node_step(self, &pair[0]), node_step(self, &pair[1])};
    int direction = self->options->monotone ? self->options->monotone[parent->split.feature] : 0;
    if (direction != 0) {
        pair[direction < 0].high = pair[direction > 0].low = (steps[0] + steps[1]) / 2;
    }
    values[0] = self->options->rate * steps[0];
    values[1] = self->options->rate * steps[1];
    if (may_split && children[!small].count >= 2 * self->options->min_leaf) {
        find_splits(self, &children[small], &children[!small]);
    }
}

static void close_leaf(Criterion *criterion, const Leaf *leaf, const float *values) {
    const NewtonTask *task = &((Newton *)criterion)->task;
    for (size_t i = 0; i < leaf->count; i++) {
        task->scores[leaf->rows[i] * task->stride] += values[0];
    }
}

Newton *newton_new(const Bins *bins, const BoostOptions *options) {
    Newton *self = g_new0(Newton, 1);
    self->criterion = (Criterion){open_root, open_children, close_leaf};
    self->bins = bins;
    self->options = options;
    self->of_row = g_new(Sums, bins->rows);
    self->features = order_identity(bins->columns);
    self->feature_count =
        CLAMP((size_t)lroundf(options->feature_fraction * (float)bins->columns), 1, bins->columns);
    self->offsets = g_new0(size_t, self->feature_count + 1);
    self->candidates = g_new(Split, 2 * self->feature_count);
    self->nodes = g_new(NodeState, 2 * (size_t)options->leaves);
    self->buffers = g_ptr_array_new_with_free_func(g_free);
    self->buffer_length = self->feature_count * (options->bins + 1);
    return self;
}

void newton_free(Newton *self) {
    g_free(self->of_row);
    g_free(self->features);
    g_free(self->offsets);
    g_free(self->candidates);
    g_free(self->nodes);
    g_ptr_array_unref(self->buffers);
    g_free(self);
}

Criterion *newton_begin_tree(Newton *self, NewtonTask task, Random *random) {
    self->task = task;
    self->buffers_used = 0;
    if (self->feature_count < self->bins->columns) {
        random_shuffle(random, self->features, self->bins->columns);
    }
    for (size_t slot = 0; slot < self->feature_count; slot++) {
        self->offsets[slot + 1] = self->offsets[slot] + self->bins->column[self->features[slot]].count;
    }
    return &self->criterion;
}
