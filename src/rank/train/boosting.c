#include "rank/train/boosting.h"

#include <math.h>

#include "base/random.h"
#include "learn/boost.h"
#include "learn/order.h"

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
    const Course *course;
} TrainingRows;

static void add_row(TrainingRows *training, const RankerCase *example, uint32_t row, float count) {
    g_array_append_vals(training->values, matrix_row(example->rows, row), (guint)example->rows->columns);
    g_array_append_val(training->priors, example->priors[row]);
    g_array_append_val(training->counts, count);
}

/* The lines that the prior puts first are all kept, and fewer and fewer of the rest. */
static void add_case(TrainingRows *training, const RankerCase *example, double weight) {
    static const float surely_kept = 50;
    size_t count = example->rows->rows;
    g_autofree bool *faulty = g_new0(bool, count);
    guint first_contest = training->contests->len;
    for (guint f = 0; f < example->faults->len; f++) {
        const GArray *rows = g_array_index(example->faults, KnownFault, f).elements;
        Contest contest = {training->priors->len, training->priors->len + rows->len,
                           .weight = (float)(weight / sqrt(example->faults->len))};
        g_array_append_val(training->contests, contest);
        for (guint i = 0; i < rows->len; i++) {
            faulty[g_array_index(rows, uint32_t, i)] = true;
            add_row(training, example, g_array_index(rows, uint32_t, i), 1);
        }
    }
    uint32_t innocent_start = training->priors->len;
    g_autofree float *ranks = order_ranks(example->priors, count);
    Random random = random_seeded(count, 0);
    for (uint32_t row = 0; row < count; row++) {
        float chance = fminf(1, surely_kept / ((float)count + 1 - ranks[row]) + 20 / (float)count);
        if (!faulty[row] && random_unit(&random) < chance) {
            add_row(training, example, row, 1 / chance);
        }
    }
    for (guint i = first_contest; i < training->contests->len; i++) {
        g_array_index(training->contests, Contest, i).innocent_start = innocent_start;
        g_array_index(training->contests, Contest, i).innocent_end = training->priors->len;
    }
}

/* The loss is the logarithm of a smooth count of the lines read. Alone it gives up on faults that are far
 * down, so a part of the softmax's log loss is added, which also keeps the scores near probabilities. */
static void derive_contest(const TrainingRows *training, const Contest *contest, const float *odds,
                           float *gradients, float *hessians) {
    const float softmax_part = training->course->softmax_part;
    const float *counts = (const float *)training->counts->data;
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
    const TrainingRows *training = data;
    g_autofree float *odds = g_new(float, training->priors->len);
    for (guint i = 0; i < training->priors->len; i++) {
        odds[i] = expf(g_array_index(training->priors, float, i) + scores[i]);
        gradients[i] = hessians[i] = 0;
    }
    for (guint i = 0; i < training->contests->len; i++) {
        derive_contest(training, &g_array_index(training->contests, Contest, i), odds, gradients, hessians);
    }
}

/* Where only one direction makes sense, the trees are held to it, which few cases could not teach them. */
static int8_t direction(const char *name) {
    static const char falling[] = "_(rank|behind)$|^(passed_share|stranger_share|twins|in_printer|chance_in_"
                                  "function|(new_)?lines_after|steps_to_.*)$";
    static const char rising[] =
        "^(ochiai|tarantula|failed_share|failure_rate|focus|apart|view|fit|lead|explained|purity|"
        "belief_(routine|file|later|in_)|suite|title|body|message|function_named|on_stack|stack_top|before_"
        "frame|routine_on_stack|odd|novel|only_origin|(new_)?(in_last_step|after_checks)|"
        "literal_|(reads|makes|"
        "returns)_(wrong|quoted))";
    return g_regex_match_simple(falling, name, 0, 0) ? -1 : (int8_t)g_regex_match_simple(rising, name, 0, 0);
}

static Ensemble *boost(const TrainingRows *training, const RankerCase *any, const bool *hidden) {
    Matrix rows = {training->priors->len, any->rows->columns, (float *)training->values->data};
    g_autofree int8_t *monotone = g_new(int8_t, rows.columns);
    for (size_t column = 0; column < rows.columns; column++) {
        monotone[column] = direction(any->names[column]);
        for (size_t row = 0; hidden && hidden[column] && row < rows.rows; row++) {
            matrix_row(&rows, row)[column] = 0;
        }
    }
    bool is_cautious = training->course->is_cautious;
    BoostOptions options = {
        .rounds = training->course->rounds,
        .rate = 0.1F,
        .leaves = training->course->leaves,
        .min_leaf = 10,
        .min_hessian = is_cautious ? 8 : 2,
        .l2 = is_cautious ? 30 : 5,
        .row_fraction = 1,
        .feature_fraction = training->course->feature_fraction,
        .bins = is_cautious ? 10 : 48,
        .monotone = monotone,
        .seed = 1,
    };
    return boost_train(&rows, &(Objective){1, derive, training}, &options);
}

Ensemble *boost_ranking(const GPtrArray *cases, const Course *course, const bool *hidden) {
    g_autoptr(GArray) values = g_array_new(false, false, sizeof(float));
    g_autoptr(GArray) priors = g_array_new(false, false, sizeof(float));
    g_autoptr(GArray) counts = g_array_new(false, false, sizeof(float));
    g_autoptr(GArray) contests = g_array_new(false, false, sizeof(Contest));
    TrainingRows training = {values, priors, counts, contests, course};
    for (guint i = 0; i < cases->len; i++) {
        const RankerCase *example = cases->pdata[i];
        double weight = course->weigh(example);
        if (weight > 0) {
            add_case(&training, example, weight * example->weight);
        }
    }
    return contests->len ? boost(&training, cases->pdata[0], hidden) : NULL;
}
