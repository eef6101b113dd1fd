/* Messages are compared by the words of their first lines. The rest holds lines and addresses, which move. */
#include "experiment/failures.h"

#include <string.h>

GPtrArray *failures_without_cause(const Experiment *experiment) {
    const Spectrum *spectrum = experiment->spectrum;
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GPtrArray) causes = causes_read(spectrum);
    for (guint i = 0; i < causes->len; i++) {
        const Cause *cause = causes->pdata[i];
        for (guint k = 0; cause->is_confirmed && k < cause->tests->len; k++) {
            g_hash_table_add(seen, cause->tests->pdata[k]);
        }
    }
    g_autoptr(GArray) order = g_array_new(false, false, sizeof(uint32_t));
    for (guint i = 0; i < experiment->diagnosis->bugs->len; i++) {
        const GArray *tests = g_array_index(experiment->diagnosis->bugs, ProbableBug, i).tests;
        g_array_append_vals(order, tests->data, tests->len);
    }
    g_autoptr(GArray) all = spectrum_tests_with(spectrum, OUTCOME_FAIL);
    g_array_append_vals(order, all->data, all->len);
    GPtrArray *failures = g_ptr_array_new();
    for (guint i = 0; i < order->len; i++) {
        Test *test = &spectrum->tests[g_array_index(order, uint32_t, i)];
        if (g_hash_table_add(seen, (char *)test->name)) {
            g_ptr_array_add(failures, test);
        }
    }
    return failures;
}

static char *essence(const char *message) {
    g_autofree char *line = g_strndup(message ? message : "", message ? strcspn(message, "\n") : 0);
    g_auto(GStrv) words = g_strsplit_set(line, " \t", -1);
    GString *kept = g_string_new(NULL);
    for (char **word = words; *word; word++) {
        g_string_append(kept, strpbrk(*word, G_CSET_DIGITS "/") ? "" : *word);
    }
    return g_string_free(kept, false);
}

bool failures_are_alike(const char *message, const char *other) {
    g_autofree char *first = essence(message);
    g_autofree char *second = essence(other);
    return g_str_equal(first, second);
}
