#include "localize/auto/training.h"

#include <math.h>

#include "base/knob.h"
#include "base/random.h"
#include "learn/boost.h"
#include "learn/order.h"
#include "localize/auto/features.h"
#include "localize/auto/ranker.h"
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
    g_autoptr(Matrix) corrections = model_predict(model, self->rows);
    g_autofree double *scores = g_new(double, self->rows->rows);
    for (size_t row = 0; row < self->rows->rows; row++) {
        scores[row] = self->priors[row] + corrections->values[row];
    }
    return cost_of_faults(scores, self->rows->rows, self->faults);
}

/* One fault against the innocent lines of its case, as ranges of training rows. */
typedef struct {
    uint32_t faulty_start, faulty_end, innocent_start, innocent_end;
    float weight;
} Contest;

typedef struct {
    GArray *values;   /* the training rows */
    GArray *priors;   /* float per row */
    GArray *counts;   /* float per row: how many lines of its case it stands for */
    GArray *contests; /* Contest */
} Lessons;

static void add_row(Lessons *lessons, const RankerCase *example, uint32_t row, float count) {
    g_array_append_vals(lessons->values, matrix_row(example->rows, row), (guint)example->rows->columns);
    g_array_append_val(lessons->priors, example->priors[row]);
    g_array_append_val(lessons->counts, count);
}

/* The lines that the prior puts first are all kept, and fewer and fewer of the rest. */
static void add_case(Lessons *lessons, const RankerCase *example) {
    static const float surely_kept = 50;
    size_t count = example->rows->rows;
    g_autofree bool *faulty = g_new0(bool, count);
    guint first_contest = lessons->contests->len;
    for (guint f = 0; f < example->faults->len; f++) {
        const GArray *rows = g_array_index(example->faults, KnownFault, f).elements;
        Contest contest = {lessons->priors->len, lessons->priors->len + rows->len,
                           .weight = (float)(example->weight / sqrt(example->faults->len))};
        g_array_append_val(lessons->contests, contest);
        for (guint i = 0; i < rows->len; i++) {
            faulty[g_array_index(rows, uint32_t, i)] = true;
            add_row(lessons, example, g_array_index(rows, uint32_t, i), 1);
        }
    }
    uint32_t innocent_start = lessons->priors->len;
    g_autofree float *ranks = order_ranks(example->priors, count);
    Random random = random_seeded(count, 0);
    for (uint32_t row = 0; row < count; row++) {
        float chance = fminf(1, surely_kept / ((float)count + 1 - ranks[row]) + 20 / (float)count);
        if (!faulty[row] && random_unit(&random) < chance) {
            add_row(lessons, example, row, 1 / chance);
        }
    }
    for (guint i = first_contest; i < lessons->contests->len; i++) {
        g_array_index(lessons->contests, Contest, i).innocent_start = innocent_start;
        g_array_index(lessons->contests, Contest, i).innocent_end = lessons->priors->len;
    }
}

/* The loss is the logarithm of a smooth count of the lines read. Alone it gives up on faults that are far
 * down, so a part of the softmax's log loss is added, which also keeps the scores near probabilities. */
static void derive_contest(const Contest *contest, const float *counts, const float *odds, float *gradients,
                           float *hessians) {
    const float softmax_part = (float)knob("SOFT", 0.3);
    float faulty = 1e-30F;
    for (uint32_t i = contest->faulty_start; i < contest->faulty_end; i++) {
        faulty += odds[i];
    }
    float all = faulty;
    float read = 1;
    for (uint32_t i = contest->innocent_start; i < contest->innocent_end; i++) {
        all += counts[i] * odds[i];
        read += counts[i] * odds[i] / (odds[i] + faulty);
    }
    float push = 0;
    for (uint32_t i = contest->innocent_start; i < contest->innocent_end; i++) {
        float ahead = odds[i] / (odds[i] + faulty);
        float gradient = contest->weight * counts[i] *
                         ((1 - softmax_part) * ahead * (1 - ahead) / read + softmax_part * odds[i] / all);
        gradients[i] += gradient;
        hessians[i] += gradient;
        push += gradient;
    }
    for (uint32_t i = contest->faulty_start; i < contest->faulty_end; i++) {
        gradients[i] -= push * odds[i] / faulty;
        hessians[i] += push * odds[i] / faulty;
    }
}

static void derive(const void *data, const float *scores, float *gradients, float *hessians) {
    const Lessons *lessons = data;
    g_autofree float *odds = g_new(float, lessons->priors->len);
    for (guint i = 0; i < lessons->priors->len; i++) {
        odds[i] = expf(g_array_index(lessons->priors, float, i) + scores[i]);
        gradients[i] = hessians[i] = 0;
    }
    for (guint i = 0; i < lessons->contests->len; i++) {
        derive_contest(&g_array_index(lessons->contests, Contest, i), (const float *)lessons->counts->data,
                       odds, gradients, hessians);
    }
}

/* Where only one direction makes sense, the trees are held to it, which few cases could not teach them. */
static int8_t direction(const char *name) {
    if (g_regex_match_simple("_(rank|behind|flat)$|^(passed_share|stranger_share|twins|prior)$", name, 0,
                             0)) {
        return g_str_equal(name, "prior") ? 0 : -1;
    }
    return (int8_t)g_regex_match_simple(
        "^(ochiai|tarantula|failed_share|failure_rate|focus|apart|sharp|flat|bagged|fit|lead|explained|z|"
        "covered|suite|"
        "title|message|function_named|on_stack|stack_top|before_frame|routine_on_stack)",
        name, 0, 0);
}

Model *ranker_train(const GPtrArray *cases) {
    g_autoptr(GArray) values = g_array_new(false, false, sizeof(float));
    g_autoptr(GArray) priors = g_array_new(false, false, sizeof(float));
    g_autoptr(GArray) counts = g_array_new(false, false, sizeof(float));
    g_autoptr(GArray) contests = g_array_new(false, false, sizeof(Contest));
    Lessons lessons = {values, priors, counts, contests};
    for (guint i = 0; i < cases->len; i++) {
        add_case(&lessons, cases->pdata[i]);
    }
    const RankerCase *first = cases->pdata[0];
    g_autofree int8_t *monotone = g_new(int8_t, first->rows->columns);
    for (size_t i = 0; i < first->rows->columns; i++) {
        monotone[i] = direction(first->names[i]);
    }
    BoostOptions options = {
        .rounds = (unsigned)knob("ROUNDS", 400),
        .rate = (float)knob("RATE", 0.05),
        .leaves = (unsigned)knob("LEAVES", 6),
        .min_leaf = 10,
        .min_hessian = (float)knob("MINH", 2),
        .l2 = (float)knob("L2", 5),
        .row_fraction = 1,
        .feature_fraction = (float)knob("FF", 0.1),
        .bins = (unsigned)knob("BINS", 24),
        .monotone = monotone,
        .seed = (uint64_t)knob("SEED", 1),
    };
    Matrix rows = {priors->len, first->rows->columns, (float *)values->data};
    Ensemble *trees = boost_train(&rows, &(Objective){1, derive, &lessons}, &options);
    return model_from_ensemble(RANKER_PURPOSE, (const char *const *)first->names, trees);
}
