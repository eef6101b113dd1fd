/* Where no single trait sets a bug's tests apart, a rule on several arguments may: "zone = outer and age >=
 * 65".
 *
 * Each call of a suspect function is treated as a test whose parameters are the arguments, and is handed to
 * the categories and the search that serve real parameters (rules/contrast.h). Every call in a passing test
 * passed. Of a failing test that made several calls we cannot tell which one failed, so only those with one
 * call take part. */
#include <math.h>

#include "experiment/values/findings.h"
#include "rules/categories/derive.h"
#include "rules/contrast.h"

enum { FUNCTIONS_TRIED = 3 };

static bool has_clean_finding(const Place *call, TestMask group) {
    for (guint i = 0; i < call->findings->len; i++) {
        if (g_array_index(call->findings, Finding, i).trait.tests == (call->reached & group)) {
            return true;
        }
    }
    return false;
}

/* The TestVisits that are compared, the failing ones first. */
static GArray *choose_calls(const Place *call, TestMask group, unsigned *failing) {
    unsigned counts[MASK_BITS] = {0};
    for (guint i = 0; i < call->visits->len; i++) {
        counts[g_array_index(call->visits, TestVisit, i).bit]++;
    }
    GArray *calls = g_array_new(false, false, sizeof(TestVisit));
    for (guint i = 0; i < call->visits->len; i++) {
        const TestVisit *entry = &g_array_index(call->visits, TestVisit, i);
        bool fails = group & MASK_OF(entry->bit) && counts[entry->bit] == 1;
        g_array_append_vals(calls, entry, fails || entry->bit >= FIRST_PASSING);
        *failing += fails;
    }
    return calls;
}

/* A rule may quote a text, so one that is not public is left out. */
static RawValues *raw_arguments(const Study *self, const GArray *calls, SyntaxLanguage language) {
    RawValues *raw = raw_values_new(calls->len);
    for (guint row = 0; row < calls->len; row++) {
        const TestVisit *entry = &g_array_index(calls, TestVisit, row);
        for (unsigned i = 0; i < entry->visit->value_count; i++) {
            const SeenValue *value = &entry->visit->values[i];
            g_autofree char *literal = value_literal(value, language);
            if (strchr("if", (int)value->kind) && isfinite(value->number)) {
                raw_values_set(raw, value->name, row, (Value){VALUE_NUMBER, .number = value->number});
            } else if (!strchr("oc", (int)value->kind) && study_is_public(self, value, entry->bit)) {
                raw_values_set(
                    raw, value->name, row,
                    (Value){VALUE_TEXT, .text = value->kind == VALUE_STRING ? value->text : literal});
            }
        }
    }
    return raw;
}

static Finding finding_of(const Study *self, const Contrast *contrast, const Table *table,
                          const GArray *calls) {
    Finding finding = {{TRAIT_RULE, .words = g_string_chunk_insert(self->strings, contrast->text)},
                       .surprise = -log(fmax(contrast->chance, 1e-3)),
                       .chance = contrast->chance};
    for (guint row = 0; row < calls->len; row++) {
        const TestVisit *entry = &g_array_index(calls, TestVisit, row);
        bool holds = true;
        for (guint i = 0; i < contrast->conditions->len; i++) {
            holds &= condition_holds(&g_array_index(contrast->conditions, Condition, i), table, row);
        }
        finding.trait.tests |= holds ? MASK_OF(entry->bit) : 0;
        /* The rule goes by the name of the first argument that it mentions. */
        for (unsigned i = 0; holds && !finding.trait.value && i < entry->visit->value_count; i++) {
            finding.trait.value =
                strstr(contrast->text, entry->visit->values[i].name) ? &entry->visit->values[i] : NULL;
        }
    }
    return finding;
}

static void find_rule(Study *self, Place *call, TestMask group) {
    unsigned failing = 0;
    g_autoptr(GArray) calls = choose_calls(call, group, &failing);
    if (failing <= CONTRAST_FEW || has_clean_finding(call, group)) {
        return;
    }
    g_autofree Test *tests = g_new0(Test, calls->len);
    g_autofree bool *failed = g_new(bool, calls->len);
    g_autofree uint32_t *rows = g_new(uint32_t, calls->len);
    for (guint row = 0; row < calls->len; row++) {
        rows[row] = row;
        failed[row] = row < failing;
        tests[row] = (Test){"", failed[row] ? OUTCOME_FAIL : OUTCOME_PASS};
    }
    Spectrum as_tests = {.tests = tests, .test_count = calls->len, .failed_count = failing};
    g_autoptr(RawValues) raw = raw_arguments(self, calls, plan_code(self->plan, call->watch)->tree->language);
    g_autoptr(GPtrArray) categories = categories_new();
    Table *table = derive_categories(raw, failed, categories, NULL);
    g_autoptr(Attributes) attributes = table ? attributes_new(&as_tests, table) : NULL;
    g_autoptr(Contrast) contrast = attributes ? contrast_find(&as_tests, attributes, rows, failing) : NULL;
    if (contrast && contrast->conditions->len > 1) {
        Finding finding = finding_of(self, contrast, table, calls);
        g_array_append_vals(call->findings, &finding, finding.trait.value != NULL);
    }
}

void study_find_rules(Study *self) {
    for (uint32_t watch = 0; watch < FUNCTIONS_TRIED; watch++) {
        Place *call = study_place(self, EVENT_CALL, watch, 0);
        for (guint g = 0; call && g < self->plan->groups->len; g++) {
            find_rule(self, call, g_array_index(self->plan->groups, TestMask, g));
        }
    }
}
