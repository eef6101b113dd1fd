/* One bug often shows as several inferred faults, one for each way in which it derails the program. Groups of
 * failing tests that point at the same lines are therefore merged. */
#include "localize/auto/bugs.h"

#include <math.h>

#include "base/bits.h"
#include "base/knob.h"
#include "base/words.h"
#include "learn/order.h"
#include "localize/auto/views.h"
#include "localize/contrast.h"
#include "localize/probable_bug.h"

enum { MAX_SUSPECTS = 5 };

typedef struct {
    uint64_t *tests;      /* bits of the failing sample */
    float *claims;        /* per element: the part of its suspicion that comes from these tests */
    float *probabilities; /* per element */
} Group;

static void group_clear(void *pointer) {
    g_free(((Group *)pointer)->tests);
    g_free(((Group *)pointer)->claims);
    g_free(((Group *)pointer)->probabilities);
}

/* A line is this group's bug as far as the ranker suspects it, the group's tests run it, and the failures
 * that make it suspect are the group's. */
static void weigh(const Analysis *analysis, const double *scores, Group *group) {
    const Columns *columns = analysis->columns;
    uint32_t count = analysis->evidence->spectrum->element_count;
    double size = (double)bits_count(group->tests, columns->failing_words);
    double total = 1e-300;
    g_autofree double *weights = g_new0(double, count);
    for (uint32_t i = 0; i < count; i++) {
        const uint64_t *column = columns_element(columns, i);
        double met = scores[i] ? (double)bits_count_common(column, group->tests, columns->failing_words) : 0;
        if (met) {

            total += weights[i] = scores[i] * pow(met / size, knob("BRECALL", 8)) * group->claims[i];
        }
    }
    for (uint32_t i = 0; i < count; i++) {
        group->probabilities[i] = (float)(weights[i] / total);
    }
}

static double agreement(const Group *a, const Group *b, uint32_t element_count) {
    double sum = 0;
    for (uint32_t i = 0; i < element_count; i++) {
        sum += sqrtf(a->probabilities[i] * b->probabilities[i]);
    }
    return sum;
}

static bool merge_closest(const Analysis *analysis, const double *scores, GArray *groups) {
    double best = knob("AGREE", 0.45);
    guint kept = 0;
    guint dropped = 0;
    for (guint a = 0; a < groups->len; a++) {
        for (guint b = a + 1; b < groups->len; b++) {
            double value = agreement(&g_array_index(groups, Group, a), &g_array_index(groups, Group, b),
                                     analysis->evidence->spectrum->element_count);
            if (value > best) {
                best = value;
                kept = a;
                dropped = b;
            }
        }
    }
    if (dropped) {
        Group *group = &g_array_index(groups, Group, kept);
        for (size_t i = 0; i < analysis->columns->failing_words; i++) {
            group->tests[i] |= g_array_index(groups, Group, dropped).tests[i];
        }
        for (uint32_t i = 0; i < analysis->causes->element_count; i++) {
            group->claims[i] += g_array_index(groups, Group, dropped).claims[i];
        }
        weigh(analysis, scores, group);
        g_array_remove_index(groups, dropped);
    }
    return dropped;
}

static GArray *group_failures(const Analysis *analysis, const double *scores) {
    size_t words = analysis->columns->failing_words;
    GArray *groups = g_array_new(false, false, sizeof(Group));
    g_array_set_clear_func(groups, group_clear);
    uint32_t count = analysis->causes->element_count;
    g_autofree float *all_claims = g_new0(float, count);
    for (uint32_t k = 0; k < analysis->inference->count; k++) {
        const Fault *fault = &analysis->inference->faults[k];
        if (bits_count(fault->tests, words) == 0) {
            continue;
        }
        Group group = {g_memdup2(fault->tests, words * sizeof(uint64_t)), g_new0(float, count),
                       g_new(float, count)};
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
        Group *group = &g_array_index(groups, Group, g);
        for (uint32_t i = 0; i < count; i++) {
            group->claims[i] /= all_claims[i];
        }
        weigh(analysis, scores, group);
    }
    while (merge_closest(analysis, scores, groups)) {
    }
    return groups;
}

static void judge(const Evidence *evidence, ProbableBug *bug, uint32_t lines_for_half) {
    double shown = 0;
    for (guint i = 0; i < bug->suspects->len; i++) {
        shown += g_array_index(bug->suspects, Suspect, i).probability;
    }
    bug->confidence = shown >= 0.7 ? CONFIDENCE_STRONG : shown >= 0.4 ? CONFIDENCE_FAIR : CONFIDENCE_WEAK;
    if (evidence->spectrum->failed_count == evidence->spectrum->test_count) {
        bug->confidence = CONFIDENCE_WEAK;
        bug->caveat = g_strdup("no test passes, so no line is ruled out");
    } else if (bug->confidence == CONFIDENCE_WEAK) {
        bug->caveat = g_strdup_printf("an even chance takes %u lines; 'faultline locate --top %u' lists more",
                                      lines_for_half, MAX(2 * lines_for_half, 20));
    }
}

static ProbableBug describe(const Evidence *evidence, const Group *group) {
    uint32_t count = evidence->spectrum->element_count;
    ProbableBug bug = {g_array_new(false, false, sizeof(uint32_t)),
                       g_array_new(false, false, sizeof(Suspect))};
    g_autofree uint32_t *order = order_descending(group->probabilities, count);
    double sum = 0;
    uint32_t lines_for_half = 0;
    for (uint32_t i = 0; i < count && (sum < 0.5 || i < MAX_SUSPECTS); i++) {
        Suspect suspect = {order[i], group->probabilities[order[i]]};
        if (i == 0 ||
            (i < MAX_SUSPECTS && sum < 0.9 && suspect.probability > group->probabilities[order[0]] / 12)) {
            g_array_append_val(bug.suspects, suspect);
        }
        lines_for_half += sum < 0.5;
        sum += suspect.probability;
    }
    judge(evidence, &bug, lines_for_half);
    return bug;
}

/* The group whose suspects a test runs most of; NO_INDEX where it runs none. */
static uint32_t likeliest_group(const GArray *groups, const Test *test, uint32_t *members) {
    size_t count = index_set_list(test->elements, members);
    uint32_t likeliest = count && groups->len ? 0 : NO_INDEX;
    double best = 0;
    for (guint g = 0; g < groups->len; g++) {
        double sum = 0;
        for (size_t m = 0; m < count; m++) {
            sum += g_array_index(groups, Group, g).probabilities[members[m]];
        }
        likeliest = sum > best ? g : likeliest;
        best = fmax(best, sum);
    }
    return likeliest;
}

static void deal_tests(const Analysis *analysis, const GArray *groups, GArray *bugs) {
    const Spectrum *spectrum = analysis->evidence->spectrum;
    g_autofree uint32_t *members = g_new(uint32_t, spectrum->element_count);
    g_autofree uint32_t *known = g_new0(uint32_t, spectrum->test_count); /* one more than the group */
    for (uint32_t bit = 0; bit < analysis->columns->failing_count; bit++) {
        for (guint g = 0; g < groups->len; g++) {
            known[analysis->columns->failing[bit]] +=
                (g + 1) * bits_test(g_array_index(groups, Group, g).tests, bit);
        }
    }
    for (uint32_t test = 0; test < spectrum->test_count; test++) {
        if (spectrum->tests[test].outcome == OUTCOME_FAIL) {
            uint32_t g =
                known[test] ? known[test] - 1 : likeliest_group(groups, &spectrum->tests[test], members);
            if (g != NO_INDEX) {
                g_array_append_val(g_array_index(bugs, ProbableBug, g).tests, test);
            }
        }
    }
}

static int compare_simplicity(const void *a, const void *b, void *tests) {
    size_t left = index_set_count(((const Test *)tests)[*(const uint32_t *)a].elements);
    size_t right = index_set_count(((const Test *)tests)[*(const uint32_t *)b].elements);
    return (left > right) - (left < right);
}

/* A bug is worth reading first if it is easy to find and fixing it mends many tests. */
static double worth(const ProbableBug *bug) {
    return g_array_index(bug->suspects, Suspect, 0).probability * sqrt(bug->tests->len);
}

static int compare_worth(const void *a, const void *b) {
    return (worth(a) < worth(b)) - (worth(a) > worth(b));
}

static char *find_condition(const Evidence *evidence, const GArray *tests) {
    g_autoptr(Contrast) found =
        contrast_find(evidence->spectrum, evidence->attributes, (const uint32_t *)tests->data, tests->len);
    return found ? g_strdup_printf("%s (%zu of its %zu failing test%s, %zu of %zu passing %s%s)", found->text,
                                   found->failing_met, found->failing, plural(found->failing),
                                   found->passing_met, found->passing, found->siblings ? "sibling" : "test",
                                   plural(found->passing))
                 : NULL;
}

void bugs_find(const Analysis *analysis, const double *scores, GArray *bugs) {
    g_autoptr(GArray) groups = group_failures(analysis, scores);
    for (guint g = 0; g < groups->len; g++) {
        ProbableBug bug = describe(analysis->evidence, &g_array_index(groups, Group, g));
        g_array_append_val(bugs, bug);
    }
    deal_tests(analysis, groups, bugs);
    for (guint b = 0; b < bugs->len; b++) {
        ProbableBug *bug = &g_array_index(bugs, ProbableBug, b);
        bug->condition = find_condition(analysis->evidence, bug->tests);
        g_array_sort_with_data(bug->tests, compare_simplicity, analysis->evidence->spectrum->tests);
    }
    g_array_sort(bugs, compare_worth);
}
