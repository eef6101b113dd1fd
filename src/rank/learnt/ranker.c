#include "rank/learnt/ranker.h"

#include <math.h>
#include <string.h>

#include "rank/bugs/bugs.h"
#include "rank/learnt/experts.h"
#include "rank/learnt/recency.h"
#include "rank/patches.h"
#include "rank/testimony.h"

enum { ROWS_AT_ONCE = 4096 };

/* What is left of the odds of code that only reports a failure, and of the rest of a function that calls such
 * code: it checks results, as a test does. */
#define REPORTER_SHARE 0.02
#define CHECKER_SHARE 0.2

static void excuse_reporters(const Analysis *analysis, double *scores) {
    const Layout *layout = analysis->layout;
    uint32_t count = analysis->evidence->spectrum->element_count;
    g_autofree bool *checks = g_new0(bool, layout->routine_count);
    for (uint32_t i = 0; i < count; i++) {
        checks[layout->positions[i].routine] |= analysis->reporters[i];
    }
    for (uint32_t i = 0; i < count; i++) {
        scores[i] *= analysis->reporters[i]                 ? REPORTER_SHARE
                     : checks[layout->positions[i].routine] ? CHECKER_SHARE
                                                            : 1;
    }
}

static void add_expert(const RankerFeatures *features, const Model *model, Expert expert, float *log_odds) {
    for (size_t first = 0; first < features->count; first += ROWS_AT_ONCE) {
        g_autoptr(Matrix) rows = ranker_features_matrix(features, first, ROWS_AT_ONCE);
        g_autoptr(Matrix) corrections = experts_predict(model, rows, expert);
        for (size_t row = 0; row < rows->rows; row++) {
            log_odds[first + row] += corrections->values[row];
        }
    }
}

float *ranker_first_pass(RankerFeatures *features, const Model *model) {
    float *log_odds = g_memdup2(feature_column(features, FEATURE_PRIOR), features->count * sizeof(float));
    add_expert(features, model, first_expert(features), log_odds);
    for (uint32_t row = 0; row < features->count; row++) {
        log_odds[row] *= (float)RANKER_TEMPERING;
    }
    if (first_expert(features) == EXPERT_WITH_SOURCE) {
        fill_first_pass_features(features, log_odds);
    }
    return log_odds;
}

static bool predict(RankerFeatures *features, double *scores, GError **error) {
    const Evidence *evidence = features->analysis->evidence;
    g_autoptr(Model) model =
        experts_load(evidence->model_path, (const char *const *)features->names->pdata, error);
    if (!model) {
        return false;
    }
    g_autofree float *log_odds = ranker_first_pass(features, model);
    if (first_expert(features) == EXPERT_WITH_SOURCE && experts_have(model, EXPERT_REFINING)) {
        add_expert(features, model, evidence->observations ? EXPERT_REFINING_WATCHED : EXPERT_REFINING,
                   log_odds);
    }
    for (uint32_t row = 0; row < features->count; row++) {
        scores[features->elements[row]] = exp(fmax(fmin(log_odds[row], 200), -200));
    }
    if (features->analysis->reporters) {
        excuse_reporters(features->analysis, scores);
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
    testimony_weigh(evidence, scores);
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
