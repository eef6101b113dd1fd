/* Learns the tree, lists its Fail rules, explains what they leave by contrasts, and cross-validates. */
#include "rules/findings.h"

#include <math.h>
#include <string.h>

#include "spectrum/tally.h"
#include "spectrum/test_name.h"

enum { MAX_CONTRASTS = 20 };

/* Of the failures. Among thousands, some will always seem to have a condition of their own. */
#define MIN_CONTRASTED_SHARE 0.01

typedef struct {
    Findings *findings;
    Tally *tallies;
    bool *explained; /* per test */
} Finder;

/* Ochiai's ranking, with the other failing tests set aside: they may have other causes. */
static void point_to_lines(const Finder *self, Finding *finding, const GArray *failing) {
    const Spectrum *spectrum = self->findings->spectrum;
    g_autofree uint32_t *counts = g_new0(uint32_t, spectrum->element_count + 1);
    tally_tests(spectrum, (const uint32_t *)(void *)failing->data, failing->len, counts);
    double scores[FINDING_LINES] = {0};
    for (uint32_t element = 0; element < spectrum->element_count; element++) {
        Tally tally = self->tallies[element];
        double score = tally_ochiai((Tally){counts[element], tally.passed, failing->len, tally.total_passed});
        size_t place = finding->line_count;
        while (place > 0 && score > scores[place - 1]) {
            place--;
        }
        if (score == 0 || place == FINDING_LINES) {
            continue;
        }
        finding->line_count = MIN(finding->line_count + 1, FINDING_LINES);
        for (size_t i = finding->line_count - 1; i > place; i--) {
            scores[i] = scores[i - 1];
            finding->lines[i] = finding->lines[i - 1];
        }
        scores[place] = score;
        finding->lines[place] = element;
    }
}

/* Completes `finding`, whose conditions the `failing` tests meet, and lists it. */
static void add_finding(const Finder *self, Finding finding, const GArray *failing) {
    const Test *tests = self->findings->spectrum->tests;
    finding.text = conditions_text(finding.conditions, self->findings->attributes->table);
    finding.failing = failing->len;
    finding.example = g_array_index(failing, uint32_t, 0);
    for (guint i = 0; i < failing->len; i++) {
        uint32_t test = g_array_index(failing, uint32_t, i);
        if (index_set_count(tests[test].elements) < index_set_count(tests[finding.example].elements)) {
            finding.example = test;
        }
        self->findings->explained += !self->explained[test];
        self->explained[test] = true;
    }
    point_to_lines(self, &finding, failing);
    g_array_append_val(self->findings->list, finding);
}

static int compare_by_failures(const void *a, const void *b) {
    size_t x = ((const Finding *)a)->failing, y = ((const Finding *)b)->failing;
    return (x < y) - (x > y);
}

/* A tree can fit any handful of tests. Chernoff's bound on the luck of these counts must outweigh the number
 * of rules of this length. */
static bool is_significant(const Findings *findings, const Rule *rule) {
    double base = (double)findings->spectrum->failed_count / findings->spectrum->test_count,
           tests = (double)rule_tests(rule);
    double failing = rule->failing->len, passing = rule->passing->len;
    if (failing <= CONTRAST_FEW || failing <= base * tests) {
        return false;
    }
    double evidence = failing * log(failing / tests / base) +
                      (passing > 0 ? passing * log(passing / tests / (1 - base)) : 0);
    for (guint length = 1; length <= rule->conditions->len; length++) {
        evidence -= log(2.0 * (double)table_width(findings->attributes->table) / length);
    }
    return evidence > log(10);
}

static void add_rules(const Finder *self, FindingOptions options) {
    Findings *findings = self->findings;
    g_autoptr(GPtrArray) leaves = rules_from_tree(findings->attributes, findings->tree);
    for (guint i = 0; i < leaves->len; i++) {
        if (rule_is_selected(leaves->pdata[i], options.rules)) {
            *(rule_is_fail(leaves->pdata[i]) ? &findings->selected_fail : &findings->selected_pass) += 1;
        }
    }
    g_autoptr(GPtrArray) rules =
        options.leaves ? g_ptr_array_ref(leaves) : rules_simplify(findings->attributes, leaves);
    for (guint i = 0; i < rules->len; i++) {
        const Rule *rule = rules->pdata[i];

        if (!rule_is_fail(rule) || (!options.leaves && !is_significant(findings, rule))) {
            continue;
        }
        add_finding(self,
                    (Finding){.conditions = conditions_copy(rule->conditions),
                              .tests = rule_tests(rule),
                              .selected = rule_is_selected(rule, options.rules)},
                    rule->failing);
    }
    if (options.leaves) {
        g_array_sort(findings->list, compare_by_failures);
    }
}

static bool meets(const GArray *conditions, const Table *table, uint32_t test) {
    for (guint i = 0; i < conditions->len; i++) {
        if (!condition_holds(&g_array_index(conditions, Condition, i), table, test)) {
            return false;
        }
    }
    return true;
}

static bool add_contrast(const Finder *self, const uint32_t *tests, size_t count, double max_chance) {
    const Findings *findings = self->findings;
    g_autoptr(Contrast) contrast = contrast_find(findings->spectrum, findings->attributes, tests, count);
    if (!contrast || contrast->chance > max_chance) {
        return false;
    }
    g_autoptr(GArray) failing = g_array_new(false, false, sizeof(uint32_t));
    for (size_t i = 0; i < count; i++) {
        if (meets(contrast->conditions, findings->attributes->table, tests[i])) {
            g_array_append_val(failing, tests[i]);
        }
    }
    add_finding(self,
                (Finding){.conditions = conditions_copy(contrast->conditions),
                          .tests = failing->len + contrast->passing_met,
                          .compared = contrast->passing,
                          .siblings = contrast->siblings,
                          .chance = contrast->chance},
                failing);
    return true;
}

static bool same_family(const char *a, const char *b) {
    size_t length = test_name_family(a);
    return length == test_name_family(b) && strncmp(a, b, length) == 0;
}

/* What a rule leaves of a family are its stragglers, not a group of their own. */
static bool is_partly_explained(const Finder *self, const char *name) {
    const Spectrum *spectrum = self->findings->spectrum;
    for (uint32_t test = 0; test < spectrum->test_count; test++) {
        if (self->explained[test] && same_family(name, spectrum->tests[test].name)) {
            return true;
        }
    }
    return false;
}

/* Tries the unexplained cases of each parameterised test together, and a few of them also one by one. */
static void add_contrasts(const Finder *self, GArray *left) {
    const Test *tests = self->findings->spectrum->tests;
    for (int tried = 0; left->len > 0 && tried < MAX_CONTRASTS; tried++) {
        g_autoptr(GArray) family = g_array_new(false, false, sizeof(uint32_t));
        const char *name = tests[g_array_index(left, uint32_t, 0)].name;
        guint kept = 0;
        for (guint i = 0; i < left->len; i++) {
            uint32_t test = g_array_index(left, uint32_t, i);
            if (same_family(name, tests[test].name)) {
                g_array_append_val(family, test);
            } else {
                g_array_index(left, uint32_t, kept++) = test;
            }
        }
        g_array_set_size(left, kept);
        if (family->len < MIN_CONTRASTED_SHARE * self->findings->spectrum->failed_count) {
            continue;
        }
        const uint32_t *members = (const uint32_t *)(void *)family->data;
        if (add_contrast(self, members, family->len, 1) || family->len == 1 || family->len > CONTRAST_FEW ||
            is_partly_explained(self, name)) {
            continue;
        }
        for (guint i = 0; i < family->len; i++) {
            add_contrast(self, members + i, 1, 0.05); /* each try is another chance to be lucky */
        }
    }
}

static GArray *unexplained(const Finder *self) {
    GArray *tests = g_array_new(false, false, sizeof(uint32_t));
    for (uint32_t test = 0; test < self->findings->spectrum->test_count; test++) {
        if (attributes_failed(self->findings->attributes, test) && !self->explained[test]) {
            g_array_append_val(tests, test);
        }
    }
    return tests;
}

static void cross_validate(Findings *self, FindingOptions options) {
    self->folds = MIN(options.folds, self->spectrum->test_count);
    if (self->folds < 2) {
        self->folds = 0;
        return;
    }
    g_autofree int32_t *predictions =
        c45_cross_validate(self->attributes->coded, self->folds, options.rules.tree);
    for (size_t test = 0; test < self->spectrum->test_count; test++) {
        self->confusion[self->spectrum->tests[test].outcome][predictions[test]]++;
    }
}

static void clear_finding(void *pointer) {
    Finding *finding = pointer;
    g_free(finding->text);
    g_array_unref(finding->conditions);
}

static void explain(Findings *self, FindingOptions options) {
    self->tree = c45_learn(self->attributes->coded, NULL, options.rules.tree);
    g_autofree Tally *tallies = tally_elements(self->spectrum);
    g_autofree bool *explained = g_new0(bool, self->spectrum->test_count + 1);
    Finder finder = {self, tallies, explained};
    add_rules(&finder, options);
    if (options.leaves) {
        return;
    }
    if (self->list->len == 0) {
        g_autoptr(GArray) together = unexplained(&finder);
        add_contrast(&finder, (const uint32_t *)(void *)together->data, together->len, 1);
    }
    g_autoptr(GArray) left = unexplained(&finder);
    add_contrasts(&finder, left);
}

Findings *findings_new(const Spectrum *spectrum, const Attributes *attributes, FindingOptions options) {
    Findings *self = g_new(Findings, 1);
    *self = (Findings){spectrum, attributes, .list = g_array_new(false, false, sizeof(Finding))};
    g_array_set_clear_func(self->list, clear_finding);
#pragma omp parallel if (spectrum->test_count * table_width(attributes->table) > 20000)
#pragma omp single
    {
#pragma omp task
        explain(self, options);
        cross_validate(self, options);
    }
    return self;
}

void findings_free(Findings *self) {
    if (!self) {
        return;
    }
    c45_free(self->tree);
    g_array_unref(self->list);
    g_free(self);
}

static double share_caught(const Findings *self, size_t wrong) {
    size_t caught = self->confusion[OUTCOME_FAIL][OUTCOME_FAIL];
    return caught ? (double)caught / (double)(caught + wrong) : 0;
}

double findings_precision(const Findings *self) {
    return share_caught(self, self->confusion[OUTCOME_PASS][OUTCOME_FAIL]);
}

double findings_recall(const Findings *self) {
    return share_caught(self, self->confusion[OUTCOME_FAIL][OUTCOME_PASS]);
}
