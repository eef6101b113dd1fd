/* A condition belongs to a bug if it holds for the bug's tests, in a function that holds one of its suspects.
 * Luck was judged within each function, so looking no further also keeps that judgement true. */
#include "rank/bugs/values.h"

#include <math.h>

#include "base/words.h"
#include "rules/contrast.h"

enum { MOST_KEPT = 5 };

/* What a person would rather be told, in nats: an argument, since a caller can act on it; or a value on the
 * very line that is marked. */
#define ARGUMENT_BONUS 0.7
#define MARKED_BONUS 0.4

typedef struct {
    ValueCondition condition;
    double merit;
} Candidate;

static int compare_candidates(const void *a, const void *b) {
    double left = ((const Candidate *)a)->merit, right = ((const Candidate *)b)->merit;
    return (left < right) - (left > right);
}

/* Returns -INFINITY for a condition that is not the bug's. */
static double merit_of(const ValueCondition *condition, const ProbableBug *bug, const Evidence *evidence) {
    double nearness = 0;
    bool is_marked = false, runs_in_passing = false;
    for (guint i = 0; i < bug->suspects->len; i++) {
        const Suspect *suspect = &g_array_index(bug->suspects, Suspect, i);
        const Element *element = &evidence->spectrum->elements[suspect->element];
        if (g_strcmp0(element->file, condition->file) == 0 && condition->first_line <= element->line &&
            element->line <= condition->last_line) {
            runs_in_passing |= !nearness && evidence->tallies[suspect->element].passed > 0;
            is_marked |= !condition->is_argument && element->line == condition->line;
            nearness += suspect->probability;
        }
    }
    /* Every test has some oddity of its own. With one failing test that is no lead, unless the suspect line
     * reads it, or coverage alone does not set the test apart. */
    bool is_coincidence = condition->is_incidental && condition->failing_met == 1 && !is_marked &&
                          !(condition->is_argument && runs_in_passing);
    if (!nearness || is_coincidence || condition->chance > contrast_most_chance(condition->failing_met)) {
        return -INFINITY;
    }
    return fmin(condition->surprise, 6) + log(nearness) + ARGUMENT_BONUS * condition->is_argument +
           MARKED_BONUS * is_marked;
}

static bool is_repeat(const GArray *kept, const ValueCondition *condition) {
    for (guint i = 0; i < kept->len; i++) {
        const ValueCondition *other = &g_array_index(kept, ValueCondition, i);
        if (g_str_equal(other->name, condition->name) && g_str_equal(other->function, condition->function)) {
            return true;
        }
    }
    return false;
}

static char *word_condition(const ValueCondition *self) {
    g_autofree char *where = self->is_argument
                                 ? g_strdup_printf("%s() is called and", self->function)
                                 : g_strdup_printf("at line %u of %s(),", self->line, self->function);
    return g_strdup_printf("%s %s (%u of %u failing test%s, %u of %u passing test%s that %s%s)", where,
                           self->words, self->failing_met, self->failing, plural(self->failing),
                           self->passing_met, self->passing, plural(self->passing),
                           self->is_argument ? "call" : "run", self->passing == 1 ? "s it" : " it");
}

void bug_add_values(ProbableBug *bug, const Evidence *evidence) {
    g_autoptr(GArray) conditions =
        observations_conditions(evidence->observations, evidence->spectrum, bug->tests);
    g_autoptr(GArray) candidates = g_array_new(false, false, sizeof(Candidate));
    for (guint i = 0; i < conditions->len; i++) {
        Candidate candidate = {g_array_index(conditions, ValueCondition, i)};
        candidate.merit = merit_of(&candidate.condition, bug, evidence);
        g_array_append_vals(candidates, &candidate, isfinite(candidate.merit) != 0);
    }
    g_array_sort(candidates, compare_candidates);
    bug->values = g_array_new(false, false, sizeof(ValueCondition));
    for (guint i = 0; i < candidates->len && bug->values->len < MOST_KEPT; i++) {
        const ValueCondition *condition = &g_array_index(candidates, Candidate, i).condition;
        g_array_append_vals(bug->values, condition, !is_repeat(bug->values, condition));
    }
    /* Beside a condition on the tests' own parameters, one that more passing than failing tests meet adds
     * nothing. */
    const ValueCondition *best = bug->values->len ? &g_array_index(bug->values, ValueCondition, 0) : NULL;
    if (best && !(bug->condition && best->passing_met > best->failing_met)) {
        bug->value_condition = word_condition(best);
    }
}
