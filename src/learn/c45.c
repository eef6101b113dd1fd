/* Grows C4.5 trees, applies them, and cross-validates them. */
#include "learn/c45.h"

#include <math.h>

#include "base/random.h"
#include "learn/c45_split.h"

/* Keeps recursion well within a thread's stack. Real trees stay below a few hundred levels. */
enum { MAX_DEPTH = 1000 };

/* With c45_data_doubt_deep_splits, so many weak splits in a row end a branch. A few may open the way to a
 * good one. */
enum { WEAK_SPLIT_LIMIT = 48 };

typedef struct {
    const C45Data *data;
    C45Splitter *splitter;
    double min_rows;
} Grower;

static double own_errors(const C45Node *node) {
    return node->weight - node->class_weights[node->prediction];
}

/* The log of the likelihood ratio must pay for the choice among all columns, and a nat for each branch. */
static bool beats_chance(const C45Data *data, const C45Node *node) {
    double evidence = 0;
    for (const C45Node *branch = node->branches; branch < node->branches + node->branch_count; branch++) {
        for (size_t c = 0; c < data->classes; c++) {
            double weight = branch->class_weights[c];
            evidence += weight > 0
                            ? weight * log(weight / branch->weight * node->weight / node->class_weights[c])
                            : 0;
        }
        evidence -= branch->weight > 0;
    }
    return evidence > log((double)data->width);
}

/* Grows the subtree of `node`, whose weights are set, and returns its training errors. `counted` says that
 * the splitter already holds `rows`, and `weak` is the number of weak splits just above. */
static double grow(const Grower *self, C45Node *node, C45Rows rows, bool counted, int depth, int weak) {
    if (node->weight < 2 * self->min_rows - C45_TOLERANCE || own_errors(node) < C45_TOLERANCE ||
        depth == MAX_DEPTH) {
        return own_errors(node);
    }
    if (!counted) {
        c45_splitter_load(self->splitter, rows);
    }
    if (!c45_splitter_choose(self->splitter, node, rows)) {
        return own_errors(node);
    }

    g_auto(C45Partition) partition = c45_partition(self->data, node, rows);
    node->branches = g_new0(C45Node, node->branch_count);
    size_t largest = 0;
    for (size_t b = 0; b < node->branch_count; b++) {
        c45_node_count(&node->branches[b], self->data, partition.branches[b], node->prediction);
        largest = partition.branches[b].count > partition.branches[largest].count ? b : largest;
    }
    weak = self->data->doubts_deep_splits && !beats_chance(self->data, node) ? weak + 1 : 0;
    if (weak > WEAK_SPLIT_LIMIT) {
        c45_node_make_leaf(node);
        return own_errors(node);
    }
    bool subtract = !partition.copies && partition.branches[largest].count * 2 > rows.count;
    for (size_t b = 0; subtract && b < node->branch_count; b++) {
        if (b != largest) {
            c45_splitter_remove(self->splitter, partition.branches[b]);
        }
    }
    double errors =
        grow(self, &node->branches[largest], partition.branches[largest], subtract, depth + 1, weak);
    for (size_t b = 0; b < node->branch_count; b++) {
        if (b != largest) {
            errors += grow(self, &node->branches[b], partition.branches[b], false, depth + 1, weak);
        }
    }

    if (errors < own_errors(node) - 1e-3) {
        return errors;
    }
    c45_node_make_leaf(node); /* collapsed: the subtree saves no error */
    return own_errors(node);
}

void c45_data_doubt_deep_splits(C45Data *self) {
    self->doubts_deep_splits = true;
}

C45Node *c45_learn(const C45Data *data, const bool *training, C45Options options) {
    g_autofree C45Row *storage = g_new(C45Row, data->rows + 1);
    C45Rows rows = {storage, 0};
    for (size_t row = 0; row < data->rows; row++) {
        if (data->class_of[row] != COLUMN_MISSING && (!training || training[row])) {
            rows.rows[rows.count++] = (C45Row){(uint32_t)row, data->class_of[row], 1};
        }
    }
    g_autoptr(C45Splitter) splitter = c45_splitter_new(data, rows, options.min_rows);
    C45Node *root = g_new0(C45Node, 1);
    c45_node_count(root, data, rows, 0);
    grow(&(Grower){data, splitter, options.min_rows}, root, rows, false, 0, 0);
    if (options.prune) {
        c45_prune(root, data, rows, options.confidence);
    }
    return root;
}

void c45_free(C45Node *root) {
    if (!root) {
        return;
    }
    c45_node_make_leaf(root);
    g_free(root->class_weights);
    g_free(root);
}

int c45_branch(const C45Node *node, const Table *attributes, size_t row) {
    const Column *column = table_column(attributes, node->column);
    if (column_is_missing(column, row)) {
        return -1;
    }
    return column->kind == COLUMN_NOMINAL ? column->codes[row] : c45_is_above(node, column->numbers[row]);
}

static void add_probabilities(const C45Node *node, const Table *attributes, size_t row, double share,
                              double *probabilities, size_t classes) {
    while (node->branch_count > 0) {
        int branch = c45_branch(node, attributes, row);
        if (branch < 0) {
            for (const C45Node *next = node->branches; next < node->branches + node->branch_count; next++) {
                if (next->weight > C45_TOLERANCE) {
                    add_probabilities(next, attributes, row, share * next->weight / node->weight,
                                      probabilities, classes);
                }
            }
            return;
        }
        if (node->branches[branch].weight < C45_TOLERANCE) {
            break;
        }
        node = &node->branches[branch];
    }
    for (size_t c = 0; node->weight > 0 && c < classes; c++) {
        probabilities[c] += share * node->class_weights[c] / node->weight;
    }
}

int32_t c45_predict(const C45Node *root, const Table *attributes, size_t row, size_t classes) {
    g_autofree double *probabilities = g_new0(double, classes);
    add_probabilities(root, attributes, row, 1, probabilities, classes);
    return c45_heaviest_class(probabilities, classes);
}

size_t c45_leaves(const C45Node *root) {
    size_t leaves = root->branch_count == 0;
    for (size_t b = 0; b < root->branch_count; b++) {
        leaves += c45_leaves(&root->branches[b]);
    }
    return leaves;
}

/* Shuffles the rows and deals them out class by class. A row without a class is in no fold. */
static size_t *deal_folds(const C45Data *data, size_t folds) {
    g_autofree uint32_t *order = g_new(uint32_t, data->rows + 1);
    size_t *fold_of = g_new(size_t, data->rows + 1);
    for (size_t row = 0; row < data->rows; row++) {
        order[row] = (uint32_t)row;
        fold_of[row] = folds;
    }
    Random random = random_seeded(1, 0);
    random_shuffle(&random, order, data->rows);
    size_t dealt = 0;
    for (int32_t class = 0; class < (int32_t)data->classes; class ++) {
        for (size_t i = 0; i < data->rows; i++) {
            if (data->class_of[order[i]] == class) {
                fold_of[order[i]] = dealt++ % folds;
            }
        }
    }
    return fold_of;
}

int32_t *c45_cross_validate(const C45Data *data, size_t folds, C45Options options) {
    g_autofree size_t *fold_of = deal_folds(data, folds);
    int32_t *predictions = g_new(int32_t, data->rows + 1);
    for (size_t row = 0; row < data->rows; row++) {
        predictions[row] = COLUMN_MISSING;
    }
#pragma omp taskloop grainsize(1)
    for (size_t fold = 0; fold < folds; fold++) {
        g_autofree bool *training = g_new(bool, data->rows + 1);
        for (size_t row = 0; row < data->rows; row++) {
            training[row] = fold_of[row] != fold;
        }
        g_autoptr(C45Node) tree = c45_learn(data, training, options);
        for (size_t row = 0; row < data->rows; row++) {
            if (!training[row]) {
                predictions[row] = c45_predict(tree, data->attributes, row, data->classes);
            }
        }
    }
    return predictions;
}
