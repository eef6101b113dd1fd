#include "rank/bugs/bugs.h"

#include <math.h>

#include "base/words.h"
#include "learn/order.h"
#include "rank/bugs/groups.h"
#include "rank/probable_bug.h"

enum { MAX_SUSPECTS = 5 };

static void judge(const Evidence *evidence, ProbableBug *bug, uint32_t lines_for_half) {
    double shown = 0;
    for (guint i = 0; i < bug->suspects->len; i++) {
        shown += g_array_index(bug->suspects, Suspect, i).probability;
    }
    bug->confidence = shown >= 0.75 ? CONFIDENCE_STRONG : shown >= 0.45 ? CONFIDENCE_FAIR : CONFIDENCE_WEAK;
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
    ProbableBug bug = {g_array_ref(group->tests), g_array_new(false, false, sizeof(Suspect))};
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

static char *word_condition(const Contrast *found) {
    static const double doubtful = 0.05;
    return g_strdup_printf("%s (%zu of its %zu failing test%s, %zu of %zu passing %s%s%s)", found->text,
                           found->failing_met, found->failing, plural(found->failing), found->passing_met,
                           found->passing, found->siblings ? "sibling" : "test", plural(found->passing),
                           found->chance >= doubtful ? "; may be chance" : "");
}

void bugs_find(const Analysis *analysis, const double *scores, GArray *bugs) {
    g_autoptr(GArray) groups = groups_find(analysis, scores);
    for (guint g = 0; g < groups->len; g++) {
        const Group *group = &g_array_index(groups, Group, g);
        ProbableBug bug = describe(analysis->evidence, group);
        bug.condition = group->contrast ? word_condition(group->contrast) : NULL;
        g_array_sort_with_data(bug.tests, compare_simplicity, analysis->evidence->spectrum->tests);
        g_array_append_val(bugs, bug);
    }
    g_array_sort(bugs, compare_worth);
}
