/* A cause takes its tests away from the bugs that the ranker grouped them into. Its suspects are its own
 * places, in the order of the ranker's scores. The bugs that keep some tests follow, ranked as usual. */
#include "rank/cause_bugs.h"

#include <math.h>

enum { SUSPECTS_SHOWN = 5 };

/* A place that no test runs, such as a line of data, scores this share of the cause's best place. */
#define UNRUN_SHARE 0.1

#define BUG_AT(bugs, index) (&g_array_index(bugs, ProbableBug, index))

static int compare_suspects(const void *a, const void *b) {
    double left = ((const Suspect *)a)->probability;
    double right = ((const Suspect *)b)->probability;
    return (left < right) - (left > right);
}

/* All the places of a cause as Suspects, the likeliest first. */
static GArray *weigh_places(const Diagnosis *diagnosis, const Cause *cause) {
    GArray *suspects = g_array_new(false, false, sizeof(Suspect));
    double best = 0;
    for (guint i = 0; i < cause->places->len; i++) {
        const CausePlace *place = &g_array_index(cause->places, CausePlace, i);
        g_autofree char *name = g_strdup_printf("%s:%u", place->file, place->line);
        Suspect suspect = {spectrum_find_element(diagnosis->evidence.spectrum, name), place->weight};
        if (suspect.element != NO_INDEX) {
            g_array_append_val(suspects, suspect);
            best = fmax(best, diagnosis->scores[suspect.element]);
        }
    }
    Suspect *all = (Suspect *)suspects->data;
    double total = 0;
    for (guint i = 0; i < suspects->len; i++) {
        /* The ranker speaks of the lines that the victim ran, and not of those that the polluter did. */
        bool is_run =
            diagnosis->evidence.tallies[all[i].element].failed && best > 0 && cause->kind != CAUSE_TEST;
        all[i].probability *=
            is_run ? fmax(diagnosis->scores[all[i].element] / best, G_MINFLOAT) : UNRUN_SHARE;
        total += all[i].probability;
    }
    for (guint i = 0; total > 0 && i < suspects->len; i++) {
        all[i].probability *= cause->probability / total;
    }
    g_array_sort(suspects, compare_suspects);
    return suspects;
}

static guint count_named(const Spectrum *spectrum, const GArray *tests, GHashTable *names) {
    guint count = 0;
    for (guint i = 0; i < tests->len; i++) {
        count += g_hash_table_contains(names, spectrum->tests[g_array_index(tests, uint32_t, i)].name);
    }
    return count;
}

static void move_named(const Spectrum *spectrum, GArray *from, GArray *to, GHashTable *names) {
    guint kept = 0;
    for (guint i = 0; i < from->len; i++) {
        uint32_t test = g_array_index(from, uint32_t, i);
        if (g_hash_table_contains(names, spectrum->tests[test].name)) {
            g_array_append_val(to, test);
        } else {
            g_array_index(from, uint32_t, kept++) = test;
        }
    }
    g_array_set_size(from, kept);
}

/* Moves the cause's tests into `bug` from the bugs at `first` and after. A condition counts the tests of its
 * bug, so it holds only while those stay together. */
static void claim_tests(Diagnosis *diagnosis, guint first, const Cause *cause, ProbableBug *bug) {
    const Spectrum *spectrum = diagnosis->evidence.spectrum;
    g_autoptr(GHashTable) names = cause_test_set(cause);
    for (guint i = first; i < diagnosis->bugs->len;) {
        ProbableBug *other = BUG_AT(diagnosis->bugs, i);
        guint shared = count_named(spectrum, other->tests, names);
        if (shared == other->tests->len && shared == cause->tests->len) {
            bug->condition = g_steal_pointer(&other->condition);
        } else if (shared) {
            g_clear_pointer(&other->condition, g_free);
        }
        move_named(spectrum, other->tests, bug->tests, names);
        if (other->tests->len) {
            i++;
        } else {
            g_array_remove_index(diagnosis->bugs, i);
        }
    }
    move_named(spectrum, diagnosis->unexplained, bug->tests, names);
}

static Confidence confidence_in(const Cause *cause) {
    if (cause->is_confirmed) {
        return cause->kind == CAUSE_CHANGE ? CONFIDENCE_STRONG : CONFIDENCE_FAIR;
    }
    return cause->probability >= 0.5 ? CONFIDENCE_FAIR : CONFIDENCE_WEAK;
}

/* Inserts the cause's bug at `index`, unless it has no place or no test. Its places go into `raised`. */
static bool add_bug(Diagnosis *diagnosis, guint index, Cause *cause, GArray *raised) {
    ProbableBug bug = {g_array_new(false, false, sizeof(uint32_t)), weigh_places(diagnosis, cause),
                       .confidence = confidence_in(cause)};
    if (bug.suspects->len) {
        claim_tests(diagnosis, index, cause, &bug);
    }
    if (bug.tests->len == 0) {
        probable_bug_clear(&bug);
        return false;
    }
    const Suspect *suspects = (Suspect *)bug.suspects->data;
    if (cause->kind == CAUSE_CHANGE && !cause->file) {
        const Element *best = &diagnosis->evidence.spectrum->elements[suspects->element];

        cause->file = g_strdup(best->file);
        cause->line = best->line;
    }
    if (cause->kind != CAUSE_DEPENDENCY) {
        g_array_append_vals(raised, suspects, bug.suspects->len);
    }
    g_array_set_size(bug.suspects, MIN(bug.suspects->len, SUSPECTS_SHOWN));
    bug.cause = cause;
    g_array_insert_val(diagnosis->bugs, index, bug);
    return true;
}

/* The places get their probabilities. All else shrinks, in its own order, to below the likely ones, and to no
 * more than the `doubt` that some bug lies elsewhere. */
static void raise_scores(Diagnosis *diagnosis, const GArray *raised, double doubt) {
    static const double least_likely = 0.01;
    const Suspect *suspects = (const Suspect *)raised->data;
    double ceiling = 1;
    for (guint i = 0; i < raised->len; i++) {
        ceiling = fmin(ceiling, fmax(suspects[i].probability, least_likely));
    }
    for (uint32_t i = 0; raised->len && i < diagnosis->evidence.spectrum->element_count; i++) {
        diagnosis->scores[i] *= fmin(ceiling / 2, doubt);
    }
    for (guint i = 0; i < raised->len; i++) {
        double *score = &diagnosis->scores[suspects[i].element];
        *score = fmax(*score, suspects[i].probability);
    }
}

static void note_no_regression(const Diagnosis *diagnosis, guint first, const Cause *finding) {
    g_autoptr(GHashTable) names = cause_test_set(finding);
    for (guint i = first; i < diagnosis->bugs->len; i++) {
        ProbableBug *bug = BUG_AT(diagnosis->bugs, i);
        guint count = count_named(diagnosis->evidence.spectrum, bug->tests, names);
        if (count) {
            g_autofree char *part =
                count < bug->tests->len ? g_strdup_printf("For %u of these tests: ", count) : g_strdup("");
            g_autofree char *earlier = bug->history;
            bug->history =
                g_strdup_printf("%s%s%s%s", earlier ? earlier : "", earlier ? " " : "", part, finding->title);
        }
    }
}

void causes_lead(Diagnosis *diagnosis) {
    static const double least_doubt = 0.001;
    g_autoptr(GPtrArray) causes = causes_read(diagnosis->evidence.spectrum);
    g_autoptr(GArray) raised = g_array_new(false, false, sizeof(Suspect));
    guint led = 0;
    for (guint i = 0; i < causes->len;) {
        Cause *cause = causes->pdata[i];
        if (cause->kind != CAUSE_NONE && add_bug(diagnosis, led, cause, raised)) {
            g_ptr_array_steal_index(causes, i);
            led++;
        } else {
            i++;
        }
    }
    double doubt = least_doubt;
    for (guint i = 0; i < diagnosis->bugs->len; i++) {
        doubt = fmax(doubt, i < led ? 1 - BUG_AT(diagnosis->bugs, i)->cause->probability : 1);
    }
    raise_scores(diagnosis, raised, doubt);
    for (guint i = 0; i < causes->len; i++) {
        if (((Cause *)causes->pdata[i])->kind == CAUSE_NONE) {
            note_no_regression(diagnosis, led, causes->pdata[i]);
        }
    }
    /* The ranker also drew on the tests that are now explained. A failure that the reruns did not reach may
     * well have the same cause. */
    for (guint i = led; led && i < diagnosis->bugs->len; i++) {
        ProbableBug *bug = BUG_AT(diagnosis->bugs, i);
        bug->confidence = MIN(bug->confidence, CONFIDENCE_FAIR);
    }
}

bool causes_settle(const Diagnosis *diagnosis) {
    bool is_settled = diagnosis->bugs->len > 0;
    for (guint i = 0; is_settled && i < diagnosis->bugs->len; i++) {
        const ProbableBug *bug = BUG_AT(diagnosis->bugs, i);
        is_settled = bug->cause && bug->cause->is_confirmed &&
                     (bug->cause->kind == CAUSE_TEST || bug->suspects->len == 1);
    }
    return is_settled;
}
