/* One bug often shows as several inferred faults, one for each way in which it derails the program. Faults
 * are therefore merged where they point at the same lines, or at related lines under the same condition. */
#include "rank/bugs/groups.h"

#include <math.h>

#include "base/bits.h"
#include "rank/learnt/experts.h"
#include "rank/learnt/views.h"

/* Levels of agreement(). */
#define SAME_LINES 0.55
#define RELATED_LINES 0.1

static void group_clear(void *pointer) {
    Group *self = pointer;
    g_array_unref(self->tests);
    g_array_unref(self->top_lines);
    contrast_free(self->contrast);
    g_free(self->sample);
    g_free(self->claims);
    g_free(self->probabilities);
}

static Group *group_at(const GArray *groups, guint index) {
    return &g_array_index(groups, Group, index);
}

/* A line is this group's bug as far as the ranker suspects it, the group's tests run it, and the failures
 * that make it suspect are the group's. */
static void weigh(const Analysis *analysis, const double *scores, Group *group) {
    static const double recall_power = 8;
    const Columns *columns = analysis->columns;
    uint32_t count = analysis->causes->element_count;
    double size = (double)bits_count(group->sample, columns->failing_words);
    double total = 1e-300;
    g_autofree double *weights = g_new0(double, count);
    for (uint32_t i = 0; i < count; i++) {
        const uint64_t *column = columns_element(columns, i);
        double met = scores[i] ? (double)bits_count_common(column, group->sample, columns->failing_words) : 0;
        if (met) {
            total += weights[i] =
                scores[i] * pow(group->claims[i], RANKER_TEMPERING) * pow(met / size, recall_power);
        }
    }
    for (uint32_t i = 0; i < count; i++) {
        group->probabilities[i] = (float)(weights[i] / total);
    }
}

/* Takes `sample` and `claims`. */
static Group group_new(uint64_t *sample, float *claims, uint32_t element_count) {
    return (Group){.tests = g_array_new(false, false, sizeof(uint32_t)),
                   .probabilities = g_new(float, element_count),
                   .top_lines = g_array_new(false, false, sizeof(uint32_t)),
                   .sample = sample,
                   .claims = claims};
}

static GArray *group_by_fault(const Analysis *analysis, const double *scores) {
    size_t words = analysis->columns->failing_words;
    uint32_t count = analysis->causes->element_count;
    GArray *groups = g_array_new(false, false, sizeof(Group));
    g_array_set_clear_func(groups, group_clear);
    g_autofree float *all_claims = g_new0(float, count);
    for (uint32_t k = 0; k < analysis->inference->count; k++) {
        const Fault *fault = &analysis->inference->faults[k];
        if (bits_count(fault->tests, words) == 0) {
            continue;
        }
        Group group =
            group_new(g_memdup2(fault->tests, words * sizeof(uint64_t)), g_new0(float, count), count);
        for (View view = 0; view < VIEWS_PER_FAULT; view++) {
            view_add(view, analysis->causes, fault, view_weight(view), group.claims);
        }
        for (uint32_t i = 0; i < count; i++) {
            group.claims[i] += 1e-9F;
            all_claims[i] += group.claims[i];
        }
        g_array_append_val(groups, group);
    }
    for (guint g = 0; g < groups->len; g++) {
        for (uint32_t i = 0; i < count; i++) {
            group_at(groups, g)->claims[i] /= all_claims[i];
        }
        weigh(analysis, scores, group_at(groups, g));
    }
    return groups;
}

/* The Bhattacharyya coefficient: 1 for the same suspects, 0 for none in common. */
static double agreement(const Group *a, const Group *b, uint32_t element_count) {
    float sum = 0;
    for (uint32_t i = 0; i < element_count; i++) {
        sum += sqrtf(a->probabilities[i] * b->probabilities[i]);
    }
    return sum;
}

/* Whether a condition under which hardly any test passes holds for all of `other`'s tests too. */
static bool condition_covers(const Group *group, const Group *other, const Table *table) {
    const Contrast *contrast = group->contrast;
    bool covers = contrast && !contrast->siblings && contrast->passing_met <= contrast->failing_met / 10;
    for (guint i = 0; covers && i < other->tests->len; i++) {
        for (guint c = 0; c < contrast->conditions->len; c++) {
            covers &= condition_holds(&g_array_index(contrast->conditions, Condition, c), table,
                                      g_array_index(other->tests, uint32_t, i));
        }
    }
    return covers;
}

/* Tells whether the group has a likely line that none of the other's tests run. */
static bool stands_alone(const Analysis *analysis, const Group *group, const Group *other) {
    static const float likely = 0.4F;
    for (uint32_t i = 0; i < analysis->causes->element_count; i++) {
        if (group->probabilities[i] > likely &&
            !bits_count_common(columns_element(analysis->columns, i), other->sample,
                               analysis->columns->failing_words)) {
            return true;
        }
    }
    return false;
}

static void find_contrast(const Evidence *evidence, Group *group) {
    contrast_free(group->contrast);
    group->contrast = contrast_find(evidence->spectrum, evidence->attributes,
                                    (const uint32_t *)group->tests->data, group->tests->len);
}

static void absorb(const Analysis *analysis, const double *scores, Group *group, const Group *other) {
    for (size_t i = 0; i < analysis->columns->failing_words; i++) {
        group->sample[i] |= other->sample[i];
    }
    for (uint32_t i = 0; i < analysis->causes->element_count; i++) {
        group->claims[i] += other->claims[i];
    }
    g_array_append_vals(group->tests, other->tests->data, other->tests->len);
    weigh(analysis, scores, group);
    if (group->contrast || other->contrast) {
        find_contrast(analysis->evidence, group);
    }
}

static bool merge_closest(const Analysis *analysis, const double *scores, GArray *groups) {
    const Table *table = analysis->evidence->attributes->table;
    double best = RELATED_LINES;
    guint kept = 0;
    guint dropped = 0;
    for (guint b = 1; b < groups->len; b++) {
        for (guint a = 0; a < b; a++) {
            const Group *first = group_at(groups, a);
            const Group *second = group_at(groups, b);
            double value = agreement(first, second, analysis->causes->element_count);
            bool are_related =
                value > best &&
                (condition_covers(first, second, table) || condition_covers(second, first, table)) &&
                !(stands_alone(analysis, first, second) && stands_alone(analysis, second, first));
            if (value > best && (value > SAME_LINES || are_related)) {
                best = value;
                kept = a;
                dropped = b;
            }
        }
    }
    if (dropped) {
        absorb(analysis, scores, group_at(groups, kept), group_at(groups, dropped));
        g_array_remove_index(groups, dropped);
    }
    return dropped;
}

/* The best-ranked element that the group's tests run: all of them if `by_all`, and else only some. NO_INDEX
 * if there is none. */
static uint32_t best_element(const Analysis *analysis, const double *scores, const uint64_t *sample,
                             bool by_all) {
    size_t words = analysis->columns->failing_words, size = bits_count(sample, words);
    uint32_t best = NO_INDEX;
    for (uint32_t i = 0; i < analysis->causes->element_count; i++) {
        size_t met = scores[i] && (best == NO_INDEX || scores[i] > scores[best])
                         ? bits_count_common(columns_element(analysis->columns, i), sample, words)
                         : 0;
        best = met && (met == size) == by_all ? i : best;
    }
    return best;
}

/* The faults were inferred from coverage alone. Where other evidence ranks two lines that share out a group's
 * tests far above every line that they all run, the group is two bugs. */
static void split_group(const Analysis *analysis, const double *scores, GArray *groups, guint index) {
    static const double least_lead = 4;
    size_t words = analysis->columns->failing_words;
    uint32_t count = analysis->causes->element_count;
    Group *group = group_at(groups, index);
    uint32_t shared = best_element(analysis, scores, group->sample, true);
    uint32_t first = best_element(analysis, scores, group->sample, false);
    if (shared == NO_INDEX || first == NO_INDEX) {
        return;
    }
    g_autofree uint64_t *rest = g_new(uint64_t, words);
    for (size_t i = 0; i < words; i++) {
        rest[i] = group->sample[i] & ~columns_element(analysis->columns, first)[i];
    }
    if (fmin(scores[first], scores[best_element(analysis, scores, rest, true)]) <
        least_lead * scores[shared]) {
        return;
    }
    for (size_t i = 0; i < words; i++) {
        group->sample[i] &= ~rest[i];
    }
    Group other = group_new(g_steal_pointer(&rest), g_memdup2(group->claims, count * sizeof(float)), count);
    weigh(analysis, scores, group);
    weigh(analysis, scores, &other);
    g_array_append_val(groups, other);
}

/* The group whose suspects a test runs most of; NO_INDEX where it runs none. */
static uint32_t likeliest_group(const GArray *groups, const Test *test, uint32_t *members) {
    size_t count = index_set_list(test->elements, members);
    uint32_t likeliest = count && groups->len ? 0 : NO_INDEX;
    double best = 0;
    for (guint g = 0; g < groups->len; g++) {
        double sum = 0;
        for (size_t m = 0; m < count; m++) {
            sum += group_at(groups, g)->probabilities[members[m]];
        }
        likeliest = sum > best ? g : likeliest;
        best = fmax(best, sum);
    }
    return likeliest;
}

static void deal_tests(const Analysis *analysis, GArray *groups) {
    const Spectrum *spectrum = analysis->evidence->spectrum;
    g_autofree uint32_t *members = g_new(uint32_t, spectrum->element_count);
    g_autofree uint32_t *known = g_new0(uint32_t, spectrum->test_count); /* one more than the group */
    for (uint32_t bit = 0; bit < analysis->columns->failing_count; bit++) {
        for (guint g = 0; g < groups->len; g++) {
            known[analysis->columns->failing[bit]] += (g + 1) * bits_test(group_at(groups, g)->sample, bit);
        }
    }
    for (uint32_t test = 0; test < spectrum->test_count; test++) {
        if (spectrum->tests[test].outcome == OUTCOME_FAIL) {
            uint32_t g =
                known[test] ? known[test] - 1 : likeliest_group(groups, &spectrum->tests[test], members);
            if (g != NO_INDEX) {
                g_array_append_val(group_at(groups, g)->tests, test);
            }
        }
    }
}

GArray *groups_find(const Analysis *analysis, const double *scores) {
    GArray *groups = group_by_fault(analysis, scores);
    while (merge_closest(analysis, scores, groups)) {
    }
    for (guint g = 0; g < groups->len; g++) {
        split_group(analysis, scores, groups, g);
    }
    /* Conditions cost more, so they are sought once the lines have merged what they can. */
    deal_tests(analysis, groups);
    for (guint g = 0; g < groups->len; g++) {
        find_contrast(analysis->evidence, group_at(groups, g));
    }
    while (merge_closest(analysis, scores, groups)) {
    }
    return groups;
}
