#include "rank/train/training.h"

#include <math.h>
#include <string.h>

#include "rank/cost.h"
#include "rank/features/features.h"
#include "rank/learnt/ranker.h"
#include "rank/train/boosting.h"

RankerCase *ranker_case_new(const Evidence *evidence, GArray *faults, bool is_for_refining) {
    g_autoptr(Analysis) analysis = analysis_new(evidence);
    g_autoptr(RankerFeatures) features = ranker_features_new(analysis);
    for (guint f = 0; f < faults->len; f++) {
        GArray *elements = g_array_index(faults, KnownFault, f).elements;
        for (guint i = 0; i < elements->len; i++) {
            g_array_index(elements, uint32_t, i) = features->rows[g_array_index(elements, uint32_t, i)];
        }
    }
    const char *const *names = (const char *const *)features->names->pdata;
    g_autoptr(Model) first = is_for_refining ? experts_load(NULL, names, NULL) : NULL;
    float *priors = first
                        ? ranker_first_pass(features, first)
                        : g_memdup2(feature_column(features, FEATURE_PRIOR), features->count * sizeof(float));
    RankerCase *self = g_new(RankerCase, 1);
    *self = (RankerCase){
        .names = g_strdupv((char **)names),
        .rows = ranker_features_matrix(features, 0, features->count),
        .priors = priors,
        .was_watched = evidence->observations != NULL,
        .faults = g_array_ref(faults),
        .weight = 1,
        .kind = first_expert(features),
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
    Expert refining = self->was_watched ? EXPERT_REFINING_WATCHED : EXPERT_REFINING;
    g_autoptr(Matrix) corrections =
        experts_predict(model, self->rows, experts_have(model, refining) ? refining : self->kind);
    g_autofree double *scores = g_new(double, self->rows->rows);
    for (size_t row = 0; row < self->rows->rows; row++) {
        scores[row] = self->priors[row] + corrections->values[row];
    }
    return cost_of_faults(scores, self->rows->rows, self->faults);
}

static double real_bugs(const RankerCase *example) {
    return example->is_real;
}

static double for_source(const RankerCase *example) {
    return example->kind == EXPERT_MANY_FAILURES ? 0.2 : 1;
}

static double for_few_failures(const RankerCase *example) {
    return example->is_real * (example->kind == EXPERT_FEW_FAILURES ? 1 : 0.4);
}

static double for_many_failures(const RankerCase *example) {
    return example->kind == EXPERT_MANY_FAILURES ? 2 : 1;
}

/* The features that no case without source has. NULL where all have source. */
static bool *unknown_without_source(const GPtrArray *cases) {
    bool *unknown = NULL;
    for (guint i = 0; i < cases->len; i++) {
        const RankerCase *example = cases->pdata[i];
        const Matrix *rows = example->rows;
        if (example->kind == EXPERT_WITH_SOURCE) {
            continue;
        }
        unknown = unknown ? unknown : memset(g_new(bool, rows->columns), true, rows->columns * sizeof(bool));
        for (size_t row = 0; row < rows->rows; row++) {
            for (size_t column = 0; column < rows->columns; column++) {
                unknown[column] &= isnan(matrix_row(rows, row)[column]) != 0;
            }
        }
    }
    return unknown;
}

/* Real bugs are few, and seeded ones are of other kinds, so each gets trees of its own and the two are
 * blended. */
static Ensemble *learn_with_source(const GPtrArray *cases) {
    const float real_share = 0.25F;
    const Course of_real = {real_bugs, .rounds = 500, .leaves = 3, .feature_fraction = 0.2F,
                            .softmax_part = 1};
    const Course of_all = {for_source, .rounds = 300, .leaves = 8, .feature_fraction = 0.15F,
                           .softmax_part = 0.3F};
    g_autoptr(Ensemble) real = boost_ranking(cases, &of_real, NULL);
    g_autoptr(Ensemble) all = boost_ranking(cases, &of_all, NULL);
    Ensemble *blend = ensemble_new(all->features, 1, 1);
    ensemble_append(blend, all, real ? 1 - real_share : 1);
    if (real) {
        ensemble_append(blend, real, real_share);
    }
    return blend;
}

Model *ranker_train(const GPtrArray *cases) {
    const Course of_few = {for_few_failures, .rounds = 1200, .leaves = 3, .feature_fraction = 0.4F,
                           .softmax_part = 1};
    const Course of_many = {for_many_failures, .rounds = 300, .leaves = 3, .feature_fraction = 0.04F,
                            .softmax_part = 0.6F};
    g_autofree bool *unknown = unknown_without_source(cases);
    g_autoptr(Ensemble) with_source = learn_with_source(cases);
    g_autoptr(Ensemble) few = unknown ? boost_ranking(cases, &of_few, unknown) : NULL;
    g_autoptr(Ensemble) many = unknown ? boost_ranking(cases, &of_many, unknown) : NULL;
    const RankerCase *any = cases->pdata[0];
    return experts_new((const char *const *)any->names, (Ensemble *const[EXPERTS]){with_source, few, many});
}

/* Seeded bugs count fully, to keep what the first expert knows of slips and of several bugs at once. */
static double for_refining(const RankerCase *example G_GNUC_UNUSED) {
    return 1;
}

/* With a few hundred cases, small and cautious trees did best on unseen projects. */
static const Course refining = {for_refining,      .rounds = 400,      .leaves = 4, .feature_fraction = 0.06F,
                                .softmax_part = 1, .is_cautious = true};

/* Nearly every real case has one bug, so trees that saw the counts of tests would learn to distrust a line
 * that only some failing tests run. The first expert has weighed those counts already. */
static bool is_about_counts(const char *feature) {
    return g_regex_match_simple(
        "^(ochiai|tarantula|failed_|passed_share|failure|focus|apart|view|fit|lead|explained|"
        "purity|prior|belief(_rank|_routine|_file)?$|faults|rubar)",
        feature, 0, 0);
}

Model *ranker_refine(const GPtrArray *cases) {
    const RankerCase *any = cases->pdata[0];
    const char *const *names = (const char *const *)any->names;
    g_autofree bool *is_count = g_new0(bool, any->rows->columns);
    g_autofree bool *is_count_or_value = g_new0(bool, any->rows->columns);
    for (size_t column = 0; column < any->rows->columns; column++) {
        is_count[column] = is_about_counts(names[column]);
        is_count_or_value[column] = is_count[column] || g_str_has_prefix(names[column], "odd");
        for (LineMeasure measure = 0; measure < LINE_MEASURES; measure++) {
            is_count_or_value[column] |= g_str_equal(names[column], measure_names[measure]);
        }
    }
    g_autoptr(Model) first = experts_load(NULL, names, NULL);
    Ensemble *experts[EXPERTS] = {[EXPERT_REFINING] = boost_ranking(cases, &refining, is_count_or_value),
                                  [EXPERT_REFINING_WATCHED] = boost_ranking(cases, &refining, is_count)};
    for (Expert expert = 0; expert < FIRST_EXPERTS; expert++) {
        experts[expert] = experts_copy(first, expert);
    }
    Model *model = experts_new(names, experts);
    for (Expert expert = 0; expert < EXPERTS; expert++) {
        ensemble_free(experts[expert]);
    }
    return model;
}
