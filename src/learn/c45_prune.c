/* C4.5's error-based pruning: a leaf is expected to err at the upper confidence limit of its training rate.
 * A pruned node's rows lie in the order of its branches, unless it shares some among them. So only the rows
 * that a raised branch gains need go down it, which keeps a tree of a thousand levels affordable. */
#include "learn/c45_data.h"

#include <math.h>
#include <string.h>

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

static void add_to_node(const Pruner *self, C45Node *node, C45Rows rows) {
    for (const C45Row *row = rows.rows; row < rows.rows + rows.count; row++) {
        node->class_weights[row->class] += row->weight;
        node->weight += row->weight;
    }
    node->row_count += rows.count;
    node->prediction = c45_heaviest_class(node->class_weights, self->data->classes);
}

/* The estimate for a leaf of `rows`, and of those of `node` too unless that is NULL. */
static double errors_of_leaf(const Pruner *self, C45Rows rows, const C45Node *node) {
    size_t size = self->data->classes * sizeof(double);
    g_autofree double *weights = node ? g_memdup2(node->class_weights, size) : g_malloc0(size);
    C45Node leaf = {.class_weights = weights, .weight = node ? node->weight : 0};
    add_to_node(self, &leaf, rows);
    return leaf_errors(self, &leaf);
}

/* The estimate for the subtree if it had to take `rows` in place of its own. */
static double errors_instead(const Pruner *self, const C45Node *node, C45Rows rows) {
    if (rows.count == 0 || node->branch_count == 0) {
        return rows.count ? errors_of_leaf(self, rows, NULL) : 0;
    }
    g_auto(C45Partition) partition = c45_partition(self->data, node, rows);
    double errors = 0;
    for (size_t b = 0; b < node->branch_count; b++) {
        errors += errors_instead(self, &node->branches[b], partition.branches[b]);
    }
    return errors;
}

static C45Row *write_rows(C45Row *rows, C45Rows first, C45Rows second) {
    memcpy(rows, first.rows, first.count * sizeof *rows);
    memcpy(rows + first.count, second.rows, second.count * sizeof *rows);
    return rows;
}

static C45Row *join_rows(C45Rows first, C45Rows second) {
    return write_rows(g_new(C45Row, first.count + second.count + 1), first, second);
}

/* The estimate for the subtree if it had to take `more` besides its `own` rows. */
static double errors_with(const Pruner *self, const C45Node *node, C45Row *own, C45Rows more) {
    if (more.count == 0) {
        return node->estimated_errors;
    }
    double errors = 0;
    while (node->branch_count > 0 && !node->shares_rows) { /* a few rows mostly go far together */
        size_t taken = c45_common_branch(self->data, node, more);
        if (taken == node->branch_count) {
            break;
        }
        for (size_t b = 0; b < node->branch_count; b++) {
            errors += b == taken ? 0 : node->branches[b].estimated_errors;
            own += b < taken ? node->branches[b].row_count : 0;
        }
        node = &node->branches[taken];
    }
    if (node->branch_count == 0) {
        return errors + errors_of_leaf(self, more, node);
    }
    g_auto(C45Partition) partition = c45_partition(self->data, node, more);
    if (partition.copies || node->shares_rows) { /* new rows change how all are shared out */
        g_autofree C45Row *all = join_rows((C45Rows){own, node->row_count}, more);
        return errors + errors_instead(self, node, (C45Rows){all, node->row_count + more.count});
    }
    for (size_t b = 0; b < node->branch_count; own += node->branches[b++].row_count) {
        errors += errors_with(self, &node->branches[b], own, partition.branches[b]);
    }
    return errors;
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

static void prune(const Pruner *self, C45Node *node, C45Rows rows, bool recount, int32_t fallback);
static void prune_again(const Pruner *self, C45Node *node, C45Row *own, C45Rows more, C45Row *all,
                        int32_t fallback);

/* Keeps `node`, whose branches are pruned, or puts a leaf or its heaviest branch in its place. */
static void decide(const Pruner *self, C45Node *node, C45Rows rows, int32_t fallback) {
    double as_leaf = leaf_errors(self, node), as_subtree = 0;
    size_t heaviest = 0;
    for (size_t b = 0; b < node->branch_count; b++) {
        as_subtree += node->branches[b].estimated_errors;
        if (node->branches[b].weight > node->branches[heaviest].weight - C45_TOLERANCE) {
            heaviest = b;
        }
    }
    const C45Node *branch = &node->branches[heaviest];
    bool shared = node->shares_rows;
    C45Rows before = {rows.rows, 0};
    for (size_t b = 0; !shared && b < heaviest; b++) {
        before.count += node->branches[b].row_count;
    }
    C45Rows own = {rows.rows + before.count, shared ? rows.count : branch->row_count};
    C45Rows after = {own.rows + own.count, rows.count - before.count - own.count};
    g_autofree C45Row *copies = join_rows(before, after);
    C45Rows others = {copies, rows.count - own.count};
    double as_branch =
        shared ? errors_instead(self, branch, rows) : errors_with(self, branch, own.rows, others);
    if (as_leaf < as_subtree + SIMPLICITY_BONUS && as_leaf < as_branch + SIMPLICITY_BONUS) {
        c45_node_make_leaf(node);
        node->estimated_errors = as_leaf;
    } else if (as_branch >= as_subtree + SIMPLICITY_BONUS) {
        node->estimated_errors = as_subtree;
    } else if (shared) {
        raise_branch(node, heaviest);
        prune(self, node, rows, true, fallback);
    } else {
        raise_branch(node, heaviest);
        g_autofree C45Row *held = join_rows(own, (C45Rows){own.rows, 0});
        prune_again(self, node, held, others, rows.rows, fallback);
    }
}

/* Prunes on the way up. `recount` says that the subtree has other rows than it was counted from. */
static void prune(const Pruner *self, C45Node *node, C45Rows rows, bool recount, int32_t fallback) {
    if (recount) {
        c45_node_count(node, self->data, rows, fallback);
    }
    node->row_count = rows.count;
    if (node->branch_count == 0) {
        node->estimated_errors = leaf_errors(self, node);
        return;
    }
    g_auto(C45Partition) partition = recount || self->data->has_missing
                                         ? c45_partition(self->data, node, rows)
                                         : partition_as_grown(node, rows);
    node->shares_rows = partition.copies != NULL;
    for (size_t b = 0; b < node->branch_count; b++) {
        prune(self, &node->branches[b], partition.branches[b], recount, node->prediction);
    }
    decide(self, node, rows, fallback);
}

/* Gives a pruned subtree `more` rows, and prunes it where they go. Writes them with its `own` to `all`. */
static void prune_again(const Pruner *self, C45Node *node, C45Row *own, C45Rows more, C45Row *all,
                        int32_t fallback) {
    C45Rows rows = {all, node->row_count + more.count};
    bool goes_on = more.count > 0 && node->branch_count > 0 && !node->shares_rows;
    g_auto(C45Partition) partition = goes_on ? c45_partition(self->data, node, more) : (C45Partition){0};
    if (!goes_on || partition.copies) {
        write_rows(all, (C45Rows){own, node->row_count}, more);
        if (more.count > 0 || node->branch_count == 0) {
            prune(self, node, rows, true, fallback);
        }
        return;
    }
    add_to_node(self, node, more);
    for (C45Node *branch = node->branches; branch < node->branches + node->branch_count; branch++) {
        size_t held = branch->row_count;
        prune_again(self, branch, own, partition.branches[branch - node->branches], all, node->prediction);
        own += held;
        all += branch->row_count;
    }
    decide(self, node, rows, fallback);
}

void c45_prune(C45Node *root, const C45Data *data, C45Rows rows, double confidence) {
    Pruner pruner = {data, confidence, normal_deviate(confidence)};
    prune(&pruner, root, rows, false, 0);
}
