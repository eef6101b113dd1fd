/* Describes each group of failing tests as a probable bug: which lines to mark, how far to trust them, and
 * which test to show as its example. */
#include "rank/bugs/bugs.h"

#include <math.h>

#include "base/words.h"
#include "learn/order.h"
#include "rank/bugs/confidence.h"
#include "rank/bugs/groups.h"
#include "rank/probable_bug.h"

enum { MAX_SUSPECTS = 5, TOP_LINES = 3 };

static Suspect *suspect_at(const ProbableBug *bug, guint index) {
    return &g_array_index(bug->suspects, Suspect, index);
}

static int compare_suspects(const void *a, const void *b) {
    double left = ((const Suspect *)a)->probability, right = ((const Suspect *)b)->probability;
    return (left < right) - (left > right);
}

/* Returns the number of lines that hold half of the probability. */
static uint32_t choose_suspects(const Group *group, uint32_t count, GArray *suspects) {
    g_autofree uint32_t *order = order_descending(group->probabilities, count);
    double sum = 0;
    uint32_t lines_for_half = 0;
    for (uint32_t i = 0; i < count && (sum < 0.5 || i < MAX_SUSPECTS); i++) {
        Suspect suspect = {order[i], group->probabilities[order[i]]};
        if (i == 0 ||
            (i < MAX_SUSPECTS && sum < 0.9 && suspect.probability > group->probabilities[order[0]] / 12)) {
            g_array_append_val(suspects, suspect);
        }
        lines_for_half += sum < 0.5;
        sum += suspect.probability;
    }
    return lines_for_half;
}

static bool marks(const ProbableBug *bug, uint32_t element) {
    for (guint i = 0; i < bug->suspects->len; i++) {
        if (suspect_at(bug, i)->element == element) {
            return true;
        }
    }
    return false;
}

/* A line at the head of the ranking may fit no group well, if each has tests that do not run it. It then goes
 * to the group with the most tests that do, at the expense of that group's other lines. */
static void add_top_lines(const Spectrum *spectrum, const double *scores, GArray *groups) {
    g_autofree float *rounded = g_new(float, spectrum->element_count);
    for (uint32_t i = 0; i < spectrum->element_count; i++) {
        rounded[i] = (float)scores[i];
    }
    g_autofree uint32_t *order = order_descending(rounded, spectrum->element_count);
    for (uint32_t i = 0;
         i < MIN(TOP_LINES, spectrum->element_count) && scores[order[i]] > scores[order[0]] / 4; i++) {
        Group *owner = NULL;
        guint most = 0;
        float best = 0;
        for (Group *group = (Group *)groups->data; group < (Group *)groups->data + groups->len; group++) {
            guint runs = 0;
            for (guint t = 0; t < group->tests->len; t++) {
                runs += index_set_contains(spectrum->tests[g_array_index(group->tests, uint32_t, t)].elements,
                                           order[i]);
            }
            owner = runs > most ? group : owner;
            most = MAX(most, runs);
            best = fmaxf(best, group->probabilities[order[i]]);
        }
        for (uint32_t k = 0; owner && best < rounded[order[i]] / 2 && k < spectrum->element_count; k++) {
            owner->probabilities[k] =
                k == order[i] ? rounded[k] : owner->probabilities[k] * (1 - rounded[order[i]]);
        }
        if (owner) {
            g_array_append_val(owner->top_lines, order[i]);
        }
    }
}

static void mark_top_lines(const Group *group, ProbableBug *bug, const GArray *bugs) {
    for (guint i = 0; i < group->top_lines->len; i++) {
        uint32_t element = g_array_index(group->top_lines, uint32_t, i);
        bool is_marked = false;
        for (guint b = 0; b < bugs->len; b++) {
            is_marked |= marks(&g_array_index(bugs, ProbableBug, b), element);
        }
        g_array_append_vals(bug->suspects, &(Suspect){element, group->probabilities[element]}, !is_marked);
    }
    g_array_sort(bug->suspects, compare_suspects);
}

/* A good example runs none of the other bugs' lines, so that it passes once this bug is mended; and it is
 * short. */
static void sort_examples(const Spectrum *spectrum, ProbableBug *bug, const GArray *bugs) {
    g_autofree float *costs = g_new0(float, bug->tests->len);
    g_autofree uint32_t *tests = g_memdup2(bug->tests->data, bug->tests->len * sizeof *tests);
    for (guint t = 0; t < bug->tests->len; t++) {
        const IndexSet *run = spectrum->tests[tests[t]].elements;
        double doubt = !index_set_contains(run, suspect_at(bug, 0)->element);
        for (const ProbableBug *other = (ProbableBug *)bugs->data;
             other < (ProbableBug *)bugs->data + bugs->len; other++) {
            for (guint i = 0; other != bug && i < other->suspects->len; i++) {
                doubt += suspect_at(other, i)->probability *
                         index_set_contains(run, suspect_at(other, i)->element);
            }
        }
        costs[t] = (float)(round(4 * doubt) + (double)index_set_count(run) / (spectrum->element_count + 1));
    }
    g_autofree uint32_t *order = order_ascending(costs, bug->tests->len);
    for (guint t = 0; t < bug->tests->len; t++) {
        g_array_index(bug->tests, uint32_t, t) = tests[order[t]];
    }
}

/* A bug is worth reading first if it is easy to find and fixing it mends many tests. */
static double worth(const ProbableBug *bug) {
    return suspect_at(bug, 0)->probability * sqrt(bug->tests->len);
}

static int compare_worth(const void *a, const void *b) {
    return (worth(a) < worth(b)) - (worth(a) > worth(b));
}

/* NULL for a condition on the names of tests, which the list of tests shows anyway, and for a length that
 * more passing tests have than failing ones. */
static char *word_condition(const Contrast *found) {
    static const double doubtful = 0.05;
    return !found || found->is_about_names ||
                   (g_str_has_prefix(found->text, "length(") && found->passing_met > found->failing_met)
               ? NULL
               : g_strdup_printf("%s (%zu of its %zu failing test%s, %zu of %zu passing %s%s%s)", found->text,
                                 found->failing_met, found->failing, plural(found->failing),
                                 found->passing_met, found->passing, found->siblings ? "sibling" : "test",
                                 plural(found->passing), found->chance >= doubtful ? "; may be chance" : "");
}

void bugs_find(const Analysis *analysis, const double *scores, GArray *bugs) {
    const Spectrum *spectrum = analysis->evidence->spectrum;
    g_autoptr(GArray) groups = groups_find(analysis, scores);
    g_autofree uint32_t *lines_for_half = g_new(uint32_t, groups->len);
    add_top_lines(spectrum, scores, groups);
    for (guint g = 0; g < groups->len; g++) {
        const Group *group = &g_array_index(groups, Group, g);
        ProbableBug bug = {g_array_ref(group->tests), g_array_new(false, false, sizeof(Suspect)),
                           word_condition(group->contrast)};
        lines_for_half[g] = choose_suspects(group, spectrum->element_count, bug.suspects);
        g_array_append_val(bugs, bug);
    }
    for (guint g = 0; g < groups->len; g++) {
        mark_top_lines(&g_array_index(groups, Group, g), &g_array_index(bugs, ProbableBug, g), bugs);
    }
    for (guint g = 0; g < groups->len; g++) {
        sort_examples(spectrum, &g_array_index(bugs, ProbableBug, g), bugs);
        bug_judge(&g_array_index(bugs, ProbableBug, g), analysis->evidence, lines_for_half[g],
                  groups->len == 1);
    }
    g_array_sort(bugs, compare_worth);
}
