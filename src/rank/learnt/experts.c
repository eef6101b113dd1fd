/* The experts' trees are stored as one ensemble, beside a table with each one's first tree and its end. A
 * model without the refining experts has no rows for them. */
#include "rank/learnt/experts.h"

#include "base/embedded.h"
#include "learn/model_file.h"

EMBEDDED_DECLARE(ranker_model);

#define RANGES "experts"

enum { FEW_FAILURES = 24 };

Expert first_expert(const RankerFeatures *features) {
    bool few = features->analysis->evidence->spectrum->failed_count <= FEW_FAILURES;
    bool has_source = features->with_source > features->count / 2;
    return has_source ? EXPERT_WITH_SOURCE : few ? EXPERT_FEW_FAILURES : EXPERT_MANY_FAILURES;
}

Model *experts_new(const char *const *features, Ensemble *const experts[EXPERTS]) {
    Ensemble *trees = ensemble_new(experts[0]->features, 1, 1);
    Matrix *ranges = matrix_new(experts[EXPERT_REFINING] ? EXPERTS : FIRST_EXPERTS, 2);
    for (Expert expert = 0; expert < ranges->rows; expert++) {
        if (experts[expert]) {
            matrix_row(ranges, expert)[0] = (float)trees->roots->len;
            ensemble_append(trees, experts[expert], 1);
        }
        matrix_row(ranges, expert)[1] = (float)(experts[expert] ? trees : experts[0])->roots->len;
    }
    Model *self = model_from_ensemble(RANKER_PURPOSE, features, trees);
    model_set_table(self, RANGES, ranges);
    return self;
}

static bool is_sound(const Model *self) {
    const Matrix *ranges = model_table(self, RANGES);
    const Ensemble *trees = self->kind == MODEL_SUM ? self->ensembles->pdata[0] : NULL;
    bool sound =
        trees && ranges && (ranges->rows == FIRST_EXPERTS || ranges->rows == EXPERTS) && ranges->columns == 2;
    for (Expert expert = 0; sound && expert < ranges->rows; expert++) {
        const float *range = matrix_row(ranges, expert);
        sound = range[0] >= 0 && range[0] < range[1] && (double)range[1] <= trees->roots->len;
    }
    return sound;
}

/* Renumbers the model's features as the columns of `names`. */
static bool adopt_features(Model *self, const char *const *names, const char *path, GError **error) {
    g_autofree uint32_t *columns = model_match_features(self, names, path, error);
    if (!columns) {
        return false;
    }
    Ensemble *trees = self->ensembles->pdata[0];
    for (guint i = 0; i < trees->nodes->len; i++) {
        TreeNode *node = &g_array_index(trees->nodes, TreeNode, i);
        node->feature = (uint16_t)columns[node->feature];
    }
    double *gains = g_new0(double, g_strv_length((char **)names));
    for (size_t i = 0; i < trees->features; i++) {
        gains[columns[i]] = trees->gains[i];
    }
    g_free(trees->gains);
    trees->gains = gains;
    trees->features = g_strv_length((char **)names);
    g_strfreev(self->features);
    self->features = g_strdupv((char **)names);
    return true;
}

Model *experts_load(const char *path, const char *const *features, GError **error) {
    const char *name = path ? path : "the built-in ranking model";
    g_autoptr(Model) self =
        path ? model_load(path, RANKER_PURPOSE, error)
             : model_decode(EMBEDDED(ranker_model), EMBEDDED_SIZE(ranker_model), RANKER_PURPOSE, name, error);
    if (self && !is_sound(self)) {
        fail_at(error, name, 0, "the model is damaged; make it again with 'faultline train-ranker'");
        return NULL;
    }
    return self && adopt_features(self, features, name, error) ? g_steal_pointer(&self) : NULL;
}

bool experts_have(const Model *self, Expert expert) {
    return expert < model_table(self, RANGES)->rows;
}

Ensemble *experts_copy(const Model *self, Expert expert) {
    const float *range = matrix_row(model_table(self, RANGES), expert);
    const Ensemble *all = self->ensembles->pdata[0];
    guint first_tree = (guint)range[0], end_tree = (guint)range[1];
    uint32_t first = g_array_index(all->roots, uint32_t, first_tree);
    uint32_t end =
        end_tree < all->roots->len ? g_array_index(all->roots, uint32_t, end_tree) : all->nodes->len;
    Ensemble *copy = ensemble_new(all->features, 1, 1);
    for (guint tree = first_tree; tree < end_tree; tree++) {
        g_array_append_vals(copy->roots, &(uint32_t){g_array_index(all->roots, uint32_t, tree) - first}, 1);
    }
    for (uint32_t i = first; i < end; i++) {
        TreeNode node = g_array_index(all->nodes, TreeNode, i);
        node.left -= first;
        g_array_append_val(copy->nodes, node);
    }
    g_array_append_vals(copy->values, &g_array_index(all->values, float, first), end - first);
    return copy;
}

Matrix *experts_predict(const Model *self, const Matrix *rows, Expert expert) {
    const float *range = matrix_row(model_table(self, RANGES), expert);
    guint first = (guint)range[0];
    Ensemble part = *(const Ensemble *)self->ensembles->pdata[0];
    g_autoptr(GArray) roots = g_array_new(false, false, sizeof(uint32_t));
    part.roots =
        g_array_append_vals(roots, &g_array_index(part.roots, uint32_t, first), (guint)range[1] - first);
    return ensemble_predict(&part, rows);
}
