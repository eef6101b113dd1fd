#include "rank/learnt/experts.h"

/* The experts' trees are stored as one ensemble. This table has each one's first tree and its end. */
#define EXPERTS "experts"

enum { FEW_FAILURES = 24 };

RunKind run_kind(const RankerFeatures *features) {
    bool few = features->analysis->evidence->spectrum->failed_count <= FEW_FAILURES;
    bool has_source = features->with_source > features->count / 2;
    return has_source ? RUN_WITH_SOURCE : few ? RUN_OF_FEW_FAILURES : RUN_OF_MANY_FAILURES;
}

Model *experts_new(const char *const *features, Ensemble *const experts[RUN_KINDS]) {
    Ensemble *trees = ensemble_new(experts[0]->features, 1, 1);
    Matrix *ranges = matrix_new(RUN_KINDS, 2);
    for (RunKind kind = 0; kind < RUN_KINDS; kind++) {
        if (experts[kind]) {
            matrix_row(ranges, kind)[0] = (float)trees->roots->len;
            ensemble_append(trees, experts[kind], 1);
        }
        matrix_row(ranges, kind)[1] = (float)(experts[kind] ? trees : experts[0])->roots->len;
    }
    Model *self = model_from_ensemble(RANKER_PURPOSE, features, trees);
    model_set_table(self, EXPERTS, ranges);
    return self;
}

bool experts_check(const Model *self, const char *path, GError **error) {
    const Matrix *ranges = model_table(self, EXPERTS);
    const Ensemble *trees = self->kind == MODEL_SUM ? self->ensembles->pdata[0] : NULL;
    bool sound = trees && ranges && ranges->rows == RUN_KINDS && ranges->columns == 2;
    for (RunKind kind = 0; sound && kind < RUN_KINDS; kind++) {
        const float *range = matrix_row(ranges, kind);
        sound = range[0] >= 0 && range[0] < range[1] && (double)range[1] <= trees->roots->len;
    }
    return sound ||
           fail_at(error, path, 0, "the model is damaged; make it again with 'faultline train-ranker'");
}

Matrix *experts_predict(const Model *self, const Matrix *rows, RunKind kind) {
    const float *range = matrix_row(model_table(self, EXPERTS), kind);
    guint first = (guint)range[0];
    Ensemble expert = *(const Ensemble *)self->ensembles->pdata[0];
    g_autoptr(GArray) roots = g_array_new(false, false, sizeof(uint32_t));
    expert.roots =
        g_array_append_vals(roots, &g_array_index(expert.roots, uint32_t, first), (guint)range[1] - first);
    return ensemble_predict(&expert, rows);
}
