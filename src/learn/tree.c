/* Growing a tree: best leaf first where the leaves are limited, and otherwise depth first, which keeps a
 * node's rows in cache for its children. */
#include "learn/tree.h"

#include <math.h>
#include <string.h>

/* Adds `count` leaves to the ensemble, and returns their values. */
static float *add_nodes(Ensemble *ensemble, uint32_t count) {
    uint32_t first = ensemble->nodes->len;
    g_array_set_size(ensemble->nodes, first + count);
    g_array_set_size(ensemble->values, (guint)((first + count) * ensemble->width));
    for (uint32_t node = first; node < first + count; node++) {
        g_array_index(ensemble->nodes, TreeNode, node) = (TreeNode){.threshold = INFINITY, .left = node};
    }
    return &g_array_index(ensemble->values, float, first * ensemble->width);
}

/* Moves the rows that go left to the front, keeping both sides in order, and returns their number. */
static uint32_t partition(const Leaf *leaf, const uint8_t *bin_of_row, uint32_t *spare) {
    /* Subtracting one wraps BIN_MISSING round to the right of every bin. */
    uint8_t shift = leaf->split.missing_right;
    uint8_t last_left = (uint8_t)(leaf->split.bin - shift);
    uint32_t *rows = leaf->rows;
    uint32_t count = leaf->count;
    uint32_t left = 0;
    for (uint32_t i = 0; i < count; i++) {
        uint32_t row = rows[i];
        rows[left] = row;
        spare[i - left] = row;
        left += (uint8_t)(bin_of_row[row] - shift) <= last_left;
    }
    memcpy(rows + left, spare, (count - left) * sizeof *rows);
    return left;
}

static size_t most_promising(const Leaf *open, size_t count) {
    size_t best = 0;
    for (size_t i = 1; i < count; i++) {
        if (open[i].split.gain > open[best].split.gain) {
            best = i;
        }
    }
    return best;
}

void tree_grow(Ensemble *ensemble, const Bins *bins, uint32_t *rows, size_t count, Criterion *criterion,
               TreeLimits limits) {
    g_autofree uint32_t *spare = g_new(uint32_t, count + 1);
    g_autofree Leaf *open = g_new(Leaf, (limits.leaves ? limits.leaves : count) + 1);
    uint32_t root = ensemble->nodes->len;
    g_array_append_val(ensemble->roots, root);
    open[0] = (Leaf){.count = (uint32_t)count};
    open[0].rows = rows;
    criterion->open_root(criterion, &open[0], add_nodes(ensemble, 1), limits.leaves != 1);

    for (size_t open_count = 1, leaves = 1; open_count > 0;) {
        size_t chosen = limits.leaves ? most_promising(open, open_count) : open_count - 1;
        Leaf leaf = open[chosen];
        open[chosen] = open[--open_count];
        if (leaf.split.gain <= 0 || leaves == limits.leaves) {
            if (criterion->close_leaf) {
                criterion->close_leaf(
                    criterion, &leaf,
                    &g_array_index(ensemble->values, float, (root + leaf.node) * ensemble->width));
            }
            continue;
        }
        uint32_t left = ensemble->nodes->len;
        g_array_index(ensemble->nodes, TreeNode, root + leaf.node) =
            (TreeNode){leaf.split.threshold, left, leaf.split.feature, leaf.split.missing_right};
        ensemble->gains[leaf.split.feature] += leaf.split.gain;

        uint32_t left_count = partition(&leaf, bins->column[leaf.split.feature].of_row, spare);
        Leaf *children = &open[open_count];
        children[0] = (Leaf){leaf.rows, left_count, left - root, leaf.depth + 1, {0}};
        children[1] =
            (Leaf){leaf.rows + left_count, leaf.count - left_count, left - root + 1, leaf.depth + 1, {0}};
        open_count += 2;
        leaves++;
        bool may_split = leaves != limits.leaves && leaf.depth + 1 != limits.depth;
        criterion->open_children(criterion, &leaf, children, add_nodes(ensemble, 2), may_split);
    }
}
