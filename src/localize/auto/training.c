#include "localize/auto/training.h"

#include <math.h>
#include <string.h>

#include "base/knob.h"
#include "learn/order.h"
#include "localize/auto/features.h"
#include "localize/auto/lessons.h"
#include "localize/auto/panel.h"
#include "localize/cost.h"

RankerCase *ranker_case_new(const Evidence *evidence, GArray *faults) {
    g_autoptr(Analysis) analysis = analysis_new(evidence);
    g_autoptr(RankerFeatures) features = ranker_features_new(analysis);
    for (guint f = 0; f < faults->len; f++) {
        GArray *elements = g_array_index(faults, KnownFault, f).elements;
        for (guint i = 0; i < elements->len; i++) {
            g_array_index(elements, uint32_t, i) = features->rows[g_array_index(elements, uint32_t, i)];
        }
    }
    g_autofree uint32_t *columns = order_identity(features->names->len);
    RankerCase *self = g_new(RankerCase, 1);
    *self = (RankerCase){
        .names = g_strdupv((char **)features->names->pdata),
        .rows = ranker_features_matrix(features, 0, features->count, columns, features->names->len),
        .priors = g_memdup2(feature_column(features, FEATURE_PRIOR), features->count * sizeof(float)),
        .faults = g_array_ref(faults),
        .weight = 1,
        .is_bare = panel_is_bare(features),
        .has_source = features->has_source,
    };
    return self;
}

void ranker_case_free(RankerCase *self) {
    g_strfreev(self->names);
    matrix_free(self->rows);
    g_free(self->priors);
    g_array_unref(self->faults);
    g_free(self);
}

double *ranker_case_costs(const RankerCase *self, const Model *model) {
    g_autoptr(Matrix) corrections = panel_predict(model, self->rows, self->is_bare);
    g_autofree double *scores = g_new(double, self->rows->rows);
    for (size_t row = 0; row < self->rows->rows; row++) {
        scores[row] = self->priors[row] + corrections->values[row];
    }
    return cost_of_faults(scores, self->rows->rows, self->faults);
}

static double real_bugs(const RankerCase *example) {
    return example->is_real;
}

static double bare_bugs(const RankerCase *example) {
    return example->is_real      ? (example->is_bare ? 1 : knob("WFIX", 0.4))
           : example->has_source ? knob("WSEED", 0)
                                 : 0;
}

/* Seeded bugs without source are mostly of a few small programs, which the trees would learn by heart. */
static double all_bugs(const RankerCase *example) {
    return example->is_real ? knob("WREAL", 1) : example->has_source ? 1 : knob("WPOOL", 0.2);
}

/* The features that no bare case has. NULL where no case is bare. */
static bool *unknown_when_bare(const GPtrArray *cases) {
    bool *unknown = NULL;
    for (guint i = 0; i < cases->len; i++) {
        const RankerCase *example = cases->pdata[i];
        if (!example->is_bare) {
            continue;
        }
        const Matrix *rows = example->rows;
        unknown = unknown ? unknown : memset(g_new(bool, rows->columns), true, rows->columns * sizeof(bool));
        for (size_t cell = 0; cell < rows->rows * rows->columns; cell++) {
            unknown[cell % rows->columns] &= isnan(rows->values[cell]) != 0;
        }
    }
    return unknown;
}

/* Real bugs are few, and seeded ones are of other kinds: no single weighting of the two serves both. */
Model *ranker_train(const GPtrArray *cases) {
    const Course of_bare = {bare_bugs, knob("BROUNDS", 800), knob("BLEAVES", 3), knob("BSOFT", 1)};
    const Course of_real = {real_bugs, knob("RROUNDS", 500), knob("RLEAVES", 3), knob("RSOFT", 1)};
    const Course of_all = {all_bugs, knob("ROUNDS", 250), knob("LEAVES", 6), knob("SOFT", 0.3)};
    const float real_share = knob("RSHARE", 0.3);
    const RankerCase *any = cases->pdata[0];
    g_autofree bool *unknown = unknown_when_bare(cases);
    g_autoptr(Ensemble) bare = unknown ? lessons_learn(cases, &of_bare, unknown) : NULL;
    g_autoptr(Ensemble) real = lessons_learn(cases, &of_real, NULL);
    g_autoptr(Ensemble) all = lessons_learn(cases, &of_all, NULL);
    g_autoptr(Ensemble) general = ensemble_new(any->rows->columns, 1, 1);
    ensemble_append(general, all, real ? 1 - real_share : 1);
    if (real) {
        ensemble_append(general, real, real_share);
    }
    return panel_new((const char *const *)any->names, general, bare);
}
