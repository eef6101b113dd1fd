/* Prediction from trees. Rows descend a tree in packs, so that the loads of one hide the latency of another.
 */
#include "learn/ensemble.h"

#include <math.h>

enum {
    PACK = 8,
    BLOCK = 64,              /* rows that stay in cache while every tree passes over them */
    PARALLEL_WORK = 1 << 18, /* rows x trees that pay for waking another thread */
};

Ensemble *ensemble_new(size_t features, size_t outputs, size_t width) {
    g_assert(features <= ENSEMBLE_MAX_FEATURES);
    Ensemble *self = g_new(Ensemble, 1);
    *self = (Ensemble){
        .features = features,
        .outputs = outputs,
        .width = width,
        .roots = g_array_new(false, false, sizeof(uint32_t)),
        .nodes = g_array_new(false, false, sizeof(TreeNode)),
        .values = g_array_new(false, false, sizeof(float)),
        .gains = g_new0(double, features),
    };
    return self;
}

void ensemble_free(Ensemble *self) {
    if (!self) {
        return;
    }
    g_array_unref(self->roots);
    g_array_unref(self->nodes);
    g_array_unref(self->values);
    g_free(self->gains);
    g_free(self);
}

void ensemble_append(Ensemble *self, const Ensemble *other, float scale) {
    uint32_t offset = self->nodes->len;
    for (size_t i = 0; i < other->roots->len; i++) {
        uint32_t root = g_array_index(other->roots, uint32_t, i) + offset;
        g_array_append_val(self->roots, root);
    }
    g_array_append_vals(self->nodes, other->nodes->data, other->nodes->len);
    for (size_t i = offset; i < self->nodes->len; i++) {
        g_array_index(self->nodes, TreeNode, i).left += offset;
    }
    g_array_append_vals(self->values, other->values->data, other->values->len);
    for (size_t i = offset * self->width; i < self->values->len; i++) {
        g_array_index(self->values, float, i) *= scale;
    }
    for (size_t i = 0; i < self->features; i++) {
        self->gains[i] += other->gains[i];
    }
}

static inline uint32_t step_down(const TreeNode *node, const float *row) {
    float value = row[node->feature];
    return node->left +
           ((unsigned)(value > node->threshold) | ((unsigned)(isnan(value) != 0) & node->missing_right));
}

/* Takes `count` rows, at most PACK, from the root to their leaves. */
static inline void descend(const TreeNode *nodes, uint32_t root, const float *rows, size_t stride,
                           size_t count, uint32_t *at) {
    for (size_t i = 0; i < count; i++) {
        at[i] = root;
    }
    for (uint32_t moved = 1; moved;) {
        moved = 0;
#pragma GCC unroll 8
        for (size_t i = 0; i < count; i++) {
            uint32_t next = step_down(&nodes[at[i]], rows + i * stride);
            moved |= next ^ at[i];
            at[i] = next;
        }
    }
}

static void accumulate_block(const Ensemble *self, size_t first_tree, const Matrix *rows, size_t first,
                             size_t end, Matrix *sums) {
    const TreeNode *nodes = &g_array_index(self->nodes, TreeNode, 0);
    const float *values = &g_array_index(self->values, float, 0);
    for (size_t tree = first_tree; tree < self->roots->len; tree++) {
        uint32_t root = g_array_index(self->roots, uint32_t, tree);
        size_t output = tree * self->width % self->outputs;
        for (size_t row = first; row < end; row += PACK) {
            uint32_t leaves[PACK];
            size_t count = MIN(PACK, end - row);
            if (count == PACK) {
                descend(nodes, root, matrix_row(rows, row), rows->columns, PACK, leaves);
            } else {
                descend(nodes, root, matrix_row(rows, row), rows->columns, count, leaves);
            }
            for (size_t k = 0; k < self->width; k++) {
                for (size_t i = 0; i < count; i++) {
                    matrix_row(sums, row + i)[output + k] += values[leaves[i] * self->width + k];
                }
            }
        }
    }
}

void ensemble_accumulate(const Ensemble *self, size_t first_tree, const Matrix *rows, Matrix *sums) {
    g_assert(rows->columns == self->features && sums->columns == self->outputs);
    if (first_tree >= self->roots->len) {
        return;
    }
#pragma omp parallel for schedule(dynamic) if (rows->rows * (self->roots->len - first_tree) > PARALLEL_WORK)
    for (size_t first = 0; first < rows->rows; first += BLOCK) {
        accumulate_block(self, first_tree, rows, first, MIN(first + BLOCK, rows->rows), sums);
    }
}

Matrix *ensemble_predict(const Ensemble *self, const Matrix *rows) {
    Matrix *sums = matrix_new(rows->rows, self->outputs);
    ensemble_accumulate(self, 0, rows, sums);
    return sums;
}

static uint32_t leaf_below(const TreeNode *nodes, uint32_t at, const float *row) {
    while (nodes[at].left != at) {
        at = step_down(&nodes[at], row);
    }
    return at;
}

GArray *ensemble_find_crossings(const Ensemble *self, const Matrix *rows, size_t feature) {
    const TreeNode *nodes = &g_array_index(self->nodes, TreeNode, 0);
    GArray *crossings = g_array_new(false, false, sizeof(Crossing));
    for (size_t tree = 0; tree < self->roots->len; tree++) {
        uint32_t root = g_array_index(self->roots, uint32_t, tree);
        uint32_t end =
            tree + 1 < self->roots->len ? g_array_index(self->roots, uint32_t, tree + 1) : self->nodes->len;
        bool tests_feature = false;
        for (uint32_t at = root; at < end; at++) {
            tests_feature |= nodes[at].left != at && nodes[at].feature == feature;
        }
        for (uint32_t row = 0; tests_feature && row < rows->rows; row++) {
            uint32_t at = root;
            while (nodes[at].left != at && nodes[at].feature != feature) {
                at = step_down(&nodes[at], matrix_row(rows, row));
            }
            if (nodes[at].left != at) {
                Crossing crossing = {row, at, leaf_below(nodes, at, matrix_row(rows, row)),
                                     (uint32_t)(tree * self->width % self->outputs)};
                g_array_append_val(crossings, crossing);
            }
        }
    }
    return crossings;
}

void ensemble_revise(const Ensemble *self, const GArray *crossings, const Matrix *rows, Matrix *sums) {
    const TreeNode *nodes = &g_array_index(self->nodes, TreeNode, 0);
    const float *values = &g_array_index(self->values, float, 0);
    for (size_t i = 0; i < crossings->len; i++) {
        const Crossing *crossing = &g_array_index(crossings, Crossing, i);
        uint32_t leaf = leaf_below(nodes, crossing->node, matrix_row(rows, crossing->row));
        for (size_t k = 0; k < self->width; k++) {
            matrix_row(sums, crossing->row)[crossing->output + k] +=
                values[leaf * self->width + k] - values[crossing->leaf * self->width + k];
        }
    }
}

static bool node_is_sound(const Ensemble *self, size_t index, size_t tree_end) {
    const TreeNode *node = &g_array_index(self->nodes, TreeNode, index);
    if (node->feature >= self->features || node->missing_right > 1) {
        return false;
    }
    if (node->left == index) {
        return node->threshold == INFINITY && !node->missing_right;
    }
    return node->left > index && (size_t)node->left + 1 < tree_end;
}

bool ensemble_is_sound(const Ensemble *self) {
    size_t trees = self->roots->len;
    if (trees == 0 || self->outputs == 0 || (self->width != 1 && self->width != self->outputs) ||
        self->values->len != self->nodes->len * self->width) {
        return false;
    }
    size_t node = 0;
    for (size_t tree = 0; tree < trees; tree++) {
        size_t end = tree + 1 < trees ? g_array_index(self->roots, uint32_t, tree + 1) : self->nodes->len;
        if (g_array_index(self->roots, uint32_t, tree) != node || end <= node || end > self->nodes->len) {
            return false;
        }
        for (; node < end; node++) {
            if (!node_is_sound(self, node, end)) {
                return false;
            }
        }
    }
    for (size_t i = 0; i < self->values->len; i++) {
        if (!isfinite(g_array_index(self->values, float, i))) {
            return false;
        }
    }
    return true;
}
