#include "localize/auto/panel.h"

/* The experts' trees are stored as one ensemble. This table holds how many of them are the general one's. */
#define GENERAL_TREES "general trees"

enum { FEW_FAILURES = 24 };

bool panel_is_bare(const RankerFeatures *features) {
    return !features->has_source && features->analysis->evidence->spectrum->failed_count <= FEW_FAILURES;
}

Model *panel_new(const char *const *features, const Ensemble *general, const Ensemble *bare) {
    Ensemble *trees = ensemble_new(general->features, 1, 1);
    ensemble_append(trees, general, 1);
    if (bare) {
        ensemble_append(trees, bare, 1);
    }
    Model *self = model_from_ensemble(RANKER_PURPOSE, features, trees);
    Matrix *count = matrix_new(1, 1);
    count->values[0] = (float)general->roots->len;
    model_set_table(self, GENERAL_TREES, count);
    return self;
}

bool panel_check(const Model *self, const char *path, GError **error) {
    const Matrix *count = model_table(self, GENERAL_TREES);
    const Ensemble *trees = self->kind == MODEL_SUM ? self->ensembles->pdata[0] : NULL;
    return (trees && count && count->rows * count->columns == 1 && count->values[0] >= 1 &&
            count->values[0] <= (float)trees->roots->len) ||
           fail_at(error, path, 0, "the model is damaged; make it again with 'faultline train-ranker'");
}

Matrix *panel_predict(const Model *self, const Matrix *rows, bool is_bare) {
    Ensemble expert = *(const Ensemble *)self->ensembles->pdata[0];
    guint general = MIN((guint)model_table(self, GENERAL_TREES)->values[0], expert.roots->len);
    guint first = is_bare && general < expert.roots->len ? general : 0;
    g_autoptr(GArray) roots = g_array_new(false, false, sizeof(uint32_t));
    expert.roots = g_array_append_vals(roots, &g_array_index(expert.roots, uint32_t, first),
                                       first ? expert.roots->len - first : general);
    return ensemble_predict(&expert, rows);
}
