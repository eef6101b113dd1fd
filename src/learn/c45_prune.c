/* C4.5's error-based pruning: a leaf is expected to err at the upper confidence limit of its training rate.
 */
#include "learn/c45_data.h"

#include <math.h>

/* A simpler tree is taken even if it is expected to make this many more errors. */
#define SIMPLICITY_BONUS (0.1 + C45_TOLERANCE)

typedef struct {
    const C45Data *data;
    double confidence;
    double z; /* the normal deviate that is exceeded with probability `confidence` */
} Pruner;

static double normal_deviate(double tail) {
    double low = 0, high = 40;
    for (int step = 0; step < 64; step++) {
        double middle = (low + high) / 2;
        *(erfc(middle / G_SQRT2) / 2 > tail ? &low : &high) = middle;
    }
    return low;
}

static double upper_limit(const Pruner *self, double weight, double errors) {
    if (errors < 1) {
        double at_zero = weight * (1 - pow(self->confidence, 1 / weight));
        return at_zero + errors * (upper_limit(self, weight, 1) - at_zero);
    }
    if (errors + 0.5 >= weight) {
        return MAX(weight, errors);
    }
    double rate = (errors + 0.5) / weight, z2 = self->z * self->z;
    double spread = self->z * sqrt(rate * (1 - rate) / weight + z2 / (4 * weight * weight));
    return weight * (rate + z2 / (2 * weight) + spread) / (1 + z2 / weight);
}

static double leaf_errors(const Pruner *self, const C45Node *node) {
    if (node->weight < C45_TOLERANCE) {
        return 0;
    }
    return upper_limit(self, node->weight, node->weight - node->class_weights[node->prediction]);
}

/* The estimate for the subtree if it had to take `rows`: on top of its own rows, or in their place. */
static double errors_with(const Pruner *self, const C45Node *node, C45Rows rows, bool on_top) {
    if (rows.count == 0) {
        return on_top ? node->estimated_errors : 0;
    }
    double errors = 0;
    if (node->branch_count > 0) {
        g_auto(C45Partition) partition = c45_partition(self->data, node, rows);
        for (size_t b = 0; b < node->branch_count; b++) {
            errors += errors_with(self, &node->branches[b], partition.branches[b], on_top);
        }
        return errors;
    }
    C45Node leaf = {0};
    c45_node_count(&leaf, self->data, rows, 0);
    for (size_t c = 0; on_top && c < self->data->classes; c++) {
        leaf.class_weights[c] += node->class_weights[c];
    }
    leaf.weight += on_top ? node->weight : 0;
    leaf.prediction = c45_heaviest_class(leaf.class_weights, self->data->classes);
    errors = leaf_errors(self, &leaf);
    g_free(leaf.class_weights);
    return errors;
}

/* The estimate if branch `raised` took the place of `node`. */
static double errors_if_raised(const Pruner *self, const C45Node *node, size_t raised, C45Rows rows,
                               const C45Partition *partition) {
    if (self->data->has_missing) { /* new rows change how the branch's own are shared out */
        return errors_with(self, &node->branches[raised], rows, false);
    }
    C45Rows own = partition->branches[raised];
    g_autofree C45Row *others = g_new(C45Row, rows.count - own.count + 1);
    size_t count = 0;
    for (const C45Row *row = rows.rows; row < own.rows; row++) {
        others[count++] = *row;
    }
    for (const C45Row *row = own.rows + own.count; row < rows.rows + rows.count; row++) {
        others[count++] = *row;
    }
    return errors_with(self, &node->branches[raised], (C45Rows){others, count}, true);
}

static void raise_branch(C45Node *node, size_t raised) {
    C45Node branch = node->branches[raised];
    node->branches[raised] = (C45Node){0};
    c45_node_make_leaf(node);
    g_free(node->class_weights);
    *node = branch;
}

/* Without missing values, growing left the rows in order of their branches, and each weighs 1. */
static C45Partition partition_as_grown(const C45Node *node, C45Rows rows) {
    C45Partition partition = {.branches = g_new(C45Rows, node->branch_count)};
    for (size_t b = 0; b < node->branch_count; b++) {
        partition.branches[b] = (C45Rows){rows.rows, (size_t)node->branches[b].weight};
        rows.rows += partition.branches[b].count;
    }
    return partition;
}

/* Prunes on the way up. `gained` says that the subtree has new rows, which are counted on the way down. */
static void prune(const Pruner *self, C45Node *node, C45Rows rows, bool gained, int32_t fallback) {
    if (gained) {
        c45_node_count(node, self->data, rows, fallback);
    }
    double as_leaf = node->estimated_errors = leaf_errors(self, node);
    if (node->branch_count == 0) {
        return;
    }
    g_auto(C45Partition) partition = gained || self->data->has_missing ? c45_partition(self->data, node, rows)
                                                                       : partition_as_grown(node, rows);
    double as_subtree = 0;
    size_t heaviest = 0;
    for (size_t b = 0; b < node->branch_count; b++) {
        prune(self, &node->branches[b], partition.branches[b], gained, node->prediction);
        as_subtree += node->branches[b].estimated_errors;
        if (node->branches[b].weight > node->branches[heaviest].weight - C45_TOLERANCE) {
            heaviest = b;
        }
    }
    double as_branch = errors_if_raised(self, node, heaviest, rows, &partition);
    if (as_leaf < as_subtree + SIMPLICITY_BONUS && as_leaf < as_branch + SIMPLICITY_BONUS) {
        c45_node_make_leaf(node);
    } else if (as_branch < as_subtree + SIMPLICITY_BONUS) {
        raise_branch(node, heaviest);
        prune(self, node, rows, true, fallback);
    } else {
        node->estimated_errors = as_subtree;
    }
}

void c45_prune(C45Node *root, const C45Data *data, C45Rows rows, double confidence) {
    Pruner pruner = {data, confidence, normal_deviate(confidence)};
    prune(&pruner, root, rows, false, 0);
}
