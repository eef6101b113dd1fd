/* Takes the most suspect lines, and orders all their mutations by one priority. So a likely change to the
 * tenth line comes before a far-fetched one to the first. */
#include "experiment/mutants/plan.h"

#include <math.h>

#include "experiment/mutants/hints.h"
#include "mutate/combined.h"
#include "source/syntax/outline.h"

enum { MOST_TARGETS = 60, MOST_LEADING = 3, MOST_CONTINUATION_LINES = 12 };

/* The ranking is often wrong when this command is needed, so its probabilities are flattened by this power.
 */
#define SUSPICION_POWER 0.6

/* A mutant that needs a compiler to itself costs tens of times what the others do. */
#define OWN_BUILD_DISCOUNT 0.05F

/* The recorded time of the tests that a promising mutant is tried on, before the whole suite is. */
#define SAMPLE_SECONDS 1.5

static void clear_target(void *pointer) {
    Target *target = pointer;
    g_array_unref(target->leading);
    g_array_unref(target->failing);
    g_array_unref(target->passing);
}

static void clear_mutant(void *mutant) {
    g_free(((Mutant *)mutant)->mutation.text);
}

/* The tests with that outcome that run the element, thinned out evenly if they take too long. */
static GArray *sample_tests(const Spectrum *spectrum, uint32_t element, Outcome outcome) {
    GArray *tests = g_array_new(false, false, sizeof(uint32_t));
    double seconds = 0;
    for (uint32_t i = 0; i < spectrum->test_count; i++) {
        const Test *test = &spectrum->tests[i];
        if (test->outcome == outcome && !test->passes_alone && index_set_contains(test->elements, element)) {
            g_array_append_val(tests, i);
            seconds += MAX(test->seconds, 0.001);
        }
    }
    guint step = (guint)MAX(ceil(seconds / SAMPLE_SECONDS), 1);
    guint kept = (tests->len + step - 1) / step;
    for (guint i = 0; i < kept; i++) {
        g_array_index(tests, uint32_t, i) = g_array_index(tests, uint32_t, i * step);
    }
    return g_array_set_size(tests, kept);
}

/* A bug's tests come with the simplest first, and that one is taken unless another is far quicker. */
static GArray *leading_tests(const Diagnosis *diagnosis, uint32_t element) {
    const Test *tests = diagnosis->evidence.spectrum->tests;
    GArray *leading = g_array_new(false, false, sizeof(uint32_t));
    for (guint i = 0; i < diagnosis->bugs->len && leading->len < MOST_LEADING; i++) {
        const GArray *failing = g_array_index(diagnosis->bugs, ProbableBug, i).tests;
        uint32_t best = NO_INDEX;
        for (guint k = 0; k < failing->len; k++) {
            uint32_t test = g_array_index(failing, uint32_t, k);
            if (!tests[test].passes_alone && index_set_contains(tests[test].elements, element) &&
                (best == NO_INDEX || 4 * tests[test].seconds + 0.01 < tests[best].seconds)) {
                best = test;
            }
        }
        if (best != NO_INDEX) {
            g_array_append_val(leading, best);
        }
    }
    return leading;
}

static bool runs_once(const Spectrum *spectrum, const GArray *tests, uint32_t element) {
    g_autofree uint32_t *members = g_new(uint32_t, spectrum->element_count);
    bool is_once = true;
    for (guint i = 0; i < tests->len; i++) {
        const Test *test = &spectrum->tests[g_array_index(tests, uint32_t, i)];
        size_t count = index_set_list(test->elements, members);
        for (size_t m = 0; m < count; m++) {
            is_once &= members[m] != element || (test->hits && test->hits[m] == 1);
        }
    }
    return is_once;
}

static void add_mutants(MutantPlan *self, const Target *target, uint32_t line, const MutationHints *hints,
                        double suspicion) {
    SyntaxLanguage language = target->tree->language;
    bool is_compiled = language == SYNTAX_C || language == SYNTAX_CPP || language == SYNTAX_JAVA;
    g_autoptr(GArray) mutations = mutations_of_line(target->tree, line, hints);
    for (guint i = 0; i < mutations->len; i++) {
        Mutation *mutation = &g_array_index(mutations, Mutation, i);
        Mutant mutant = {self->targets->len, *mutation,
                         (float)pow(suspicion, SUSPICION_POWER) * mutation->weight,
                         mutation_can_combine(mutation, target->tree)};
        mutant.priority *= is_compiled && !mutant.can_combine ? OWN_BUILD_DISCOUNT : 1;
        mutation->text = NULL;
        g_array_append_val(self->mutants, mutant);
    }
}

static bool is_measured(GHashTable *places, const char *path, uint32_t line) {
    g_autofree char *place = g_strdup_printf("%s:%u", path, line);
    return g_hash_table_contains(places, place);
}

/* Coverage knows only some lines of a statement that has several. The others go with the nearest known line
 * above them, or else with the first known one. The head of a function, with its default values, goes with
 * its first statement. */
static void add_statement_mutants(MutantPlan *self, const Target *target, GHashTable *places,
                                  const MutationHints *hints, double suspicion) {
    uint32_t own = self->spectrum->elements[target->element].line;
    add_mutants(self, target, own, hints, suspicion);
    const SyntaxNode *statement = syntax_at_line(target->tree, own, TAG_STATEMENT | TAG_DECLARATION);
    if (!statement) {
        return;
    }
    const SyntaxNode *block = node_find(statement, TAG_BLOCK);
    uint32_t last =
        MIN(block ? block->line - node_is(block, "block") * (target->tree->language == SYNTAX_PYTHON)
                  : statement->last_line,
            own + MOST_CONTINUATION_LINES);
    for (uint32_t line = own + 1; line <= last && !is_measured(places, target->path, line); line++) {
        add_mutants(self, target, line, hints, suspicion);
    }
    if (!block && statement->line < own && !is_measured(places, target->path, statement->line)) {
        add_mutants(self, target, statement->line, hints, suspicion);
    }
    const SyntaxNode *body = node_parent(statement);
    const SyntaxNode *first = node_child(body, node_has(node_child(body, 0), TAG_DOCSTRING));
    if (node_has(body, TAG_BODY) && first == statement && statement->line == own) {
        const SyntaxNode *parameters = node_find(node_parent(body), TAG_PARAMETERS);
        for (uint32_t line = parameters ? parameters->line : own; line < own && line <= parameters->last_line;
             line++) {
            add_mutants(self, target, line, hints, suspicion / 2);
        }
    }
}

static void add_target(MutantPlan *self, const Diagnosis *diagnosis, uint32_t element, GHashTable *places) {
    const Element *place = &self->spectrum->elements[element];
    Target target = {element,
                     place->file,
                     sources_tree(diagnosis->evidence.sources, place->file),
                     leading_tests(diagnosis, element),
                     sample_tests(self->spectrum, element, OUTCOME_FAIL),
                     sample_tests(self->spectrum, element, OUTCOME_PASS),
                     diagnosis->evidence.tallies[element].failed == self->spectrum->failed_count};
    if (!target.tree || target.leading->len == 0) {
        clear_target(&target);
        return;
    }
    target.runs_once = runs_once(self->spectrum, target.leading, element);
    g_auto(MutationHints) hints = hints_gather(&diagnosis->evidence, element, target.leading);
    add_statement_mutants(self, &target, places, &hints, diagnosis->scores[element]);
    g_array_append_val(self->targets, target);
}

static int compare_priorities(const void *left, const void *right) {
    const Mutant *a = left, *b = right;
    return (a->priority < b->priority) - (a->priority > b->priority);
}

/* Two lines may lead to the same change, as where one adds a statement before what the other adds it after.
 */
static void keep_distinct(MutantPlan *self) {
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    guint kept = 0;
    for (guint i = 0; i < self->mutants->len; i++) {
        Mutant mutant = *plan_mutant(self, i);
        const Mutation *mutation = &mutant.mutation;
        if (g_hash_table_add(seen, g_strdup_printf("%s %u %u %s", plan_target_of(self, i)->path,
                                                   mutation->start, mutation->end, mutation->text))) {
            g_array_index(self->mutants, Mutant, i) = *plan_mutant(self, kept);
            g_array_index(self->mutants, Mutant, kept++) = mutant;
        }
    }
    g_array_set_size(self->mutants, kept);
}

static void link_scouts(MutantPlan *self) {
    g_autoptr(GHashTable) by_key = g_hash_table_new(NULL, NULL);
    for (uint32_t i = 0; i < self->mutants->len; i++) {
        g_hash_table_insert(by_key, GUINT_TO_POINTER(mutation_key(&plan_mutant(self, i)->mutation)),
                            GUINT_TO_POINTER(i + 1));
    }
    for (uint32_t i = 0; i < self->mutants->len; i++) {
        Mutant *mutant = &g_array_index(self->mutants, Mutant, i);
        mutant->scout =
            GPOINTER_TO_UINT(g_hash_table_lookup(by_key, GUINT_TO_POINTER(mutant->mutation.scout))) - 1;
    }
}

MutantPlan *mutant_plan_new(const Diagnosis *diagnosis) {
    const Spectrum *spectrum = diagnosis->evidence.spectrum;
    MutantPlan *self = g_new(MutantPlan, 1);
    *self = (MutantPlan){spectrum, g_array_new(false, false, sizeof(Target)),
                         g_array_new(false, false, sizeof(Mutant))};
    g_array_set_clear_func(self->targets, clear_target);
    g_array_set_clear_func(self->mutants, clear_mutant);
    for (uint32_t i = 0; i < spectrum->test_count; i++) {
        const Test *test = &spectrum->tests[i];
        self->slowest_passing = MAX(self->slowest_passing, test->outcome == OUTCOME_PASS ? test->seconds : 0);
        self->all_seconds += test->seconds;
    }
    self->has_several_bugs = diagnosis->bugs->len > 1;
    g_autoptr(GHashTable) places = spectrum_index_places(spectrum);
    for (uint32_t i = 0;
         i < MIN(diagnosis->ranking->count, MOST_TARGETS) && diagnosis->ranking->items[i].score > 0; i++) {
        add_target(self, diagnosis, diagnosis->ranking->items[i].element, places);
    }
    g_array_sort(self->mutants, compare_priorities);
    keep_distinct(self);
    link_scouts(self);
    return self;
}

void mutant_plan_free(MutantPlan *self) {
    g_array_unref(self->targets);
    g_array_unref(self->mutants);
    g_free(self);
}
