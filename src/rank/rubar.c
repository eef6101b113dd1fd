/* Sums the votes of the selected rules. */
#include "rank/rubar.h"

#include <math.h>
#include <string.h>

#include "spectrum/tally.h"

bool rubar_weigh(const Spectrum *spectrum, const Attributes *attributes, RuleOptions options,
                 double *scores) {
    g_autoptr(C45Node) tree = c45_learn(attributes->coded, NULL, options.tree);
    g_autoptr(GPtrArray) rules = rules_from_tree(attributes, tree);
    bool any_fail = false;
    for (guint i = rules->len; i-- > 0;) {
        const Rule *rule = rules->pdata[i];
        if (rule_is_selected(rule, options)) {
            any_fail |= rule_is_fail(rule);
        } else {
            g_ptr_array_remove_index(rules, i);
        }
    }
    if (!any_fail) {
        return false;
    }
    size_t elements = spectrum->element_count;
    g_autofree uint32_t *counts = g_new(uint32_t, elements + 1);
    memset(scores, 0, elements * sizeof *scores);
    for (guint i = 0; i < rules->len; i++) {
        const Rule *rule = rules->pdata[i];
        const GArray *tests = rule_is_fail(rule) ? rule->failing : rule->passing;
        memset(counts, 0, elements * sizeof *counts);
        tally_tests(spectrum, (const uint32_t *)(void *)tests->data, tests->len, counts);
        double size = (double)rule_tests(rule) * (rule_is_fail(rule) ? 1 : -1);
        for (size_t element = 0; element < elements; element++) {
            scores[element] += counts[element] / size;
        }
    }
    /* Sums that are equal but for rounding must tie. */
    for (size_t element = 0; element < elements; element++) {
        scores[element] = round(scores[element] * 1e9) / 1e9 + 0.0;
    }
    return true;
}
