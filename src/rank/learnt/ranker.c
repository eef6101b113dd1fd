#include "rank/learnt/ranker.h"

#include <math.h>
#include <string.h>

#include "base/embedded.h"
#include "learn/model_file.h"
#include "rank/bugs/bugs.h"
#include "rank/learnt/experts.h"
#include "rank/learnt/recency.h"
#include "rank/patches.h"

EMBEDDED_DECLARE(ranker_model);

enum { ROWS_AT_ONCE = 4096 };

static bool predict(const RankerFeatures *features, double *scores, GError **error) {
    const char *path = features->analysis->evidence->model_path;
    const char *name = path ? path : "the built-in ranking model";
    g_autoptr(Model) model =
        path ? model_load(path, RANKER_PURPOSE, error)
             : model_decode(EMBEDDED(ranker_model), EMBEDDED_SIZE(ranker_model), RANKER_PURPOSE, name, error);
    g_autofree uint32_t *columns =
        model && experts_check(model, name, error)
            ? model_match_features(model, (const char *const *)features->names->pdata, name, error)
            : NULL;
    if (!columns) {
        return false;
    }
    const float *prior = feature_column(features, FEATURE_PRIOR);
    for (size_t first = 0; first < features->count; first += ROWS_AT_ONCE) {
        g_autoptr(Matrix) rows =
            ranker_features_matrix(features, first, ROWS_AT_ONCE, columns, g_strv_length(model->features));
        g_autoptr(Matrix) corrections = experts_predict(model, rows, run_kind(features));
        for (size_t row = 0; row < rows->rows; row++) {
            double log_odds = RANKER_TEMPERING * (prior[first + row] + matrix_row(corrections, row)[0]);
            scores[features->elements[first + row]] = exp(fmax(fmin(log_odds, 200), -200));
        }
    }
    return true;
}

bool ranker_diagnose(const Evidence *evidence, double *scores, GArray *bugs, GError **error) {
    uint32_t count = evidence->spectrum->element_count;
    bool any_reached = false;
    for (uint32_t i = 0; i < count; i++) {
        scores[i] = 0;
        any_reached |= evidence->tallies[i].failed > 0;
    }
    if (!any_reached) {
        return true;
    }
    g_autoptr(Analysis) analysis = analysis_new(evidence);
    g_autoptr(RankerFeatures) features = ranker_features_new(analysis);
    if (!predict(features, scores, error)) {
        return false;
    }
    recency_weigh(features, scores);
    patches_weigh(evidence->spectrum, scores);
    double total = 0;
    for (uint32_t i = 0; i < count; i++) {
        total += scores[i];
    }
    for (uint32_t i = 0; i < count; i++) {
        scores[i] /= total;
    }
    if (bugs) {
        bugs_find(analysis, scores, bugs);
    }
    return true;
}
