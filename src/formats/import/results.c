/* Keeps the results of tests by their full names, and merges two reports of one test. */
#include "formats/import/results.h"

#include <string.h>

Results *results_new(Feedback *feedback) {
    Results *self = g_new(Results, 1);
    *self = (Results){g_array_new(false, false, sizeof(TestResult)), feedback,
                      g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL), g_string_chunk_new(4096)};
    return self;
}

void results_free(Results *self) {
    g_array_unref(self->items);
    g_hash_table_unref(self->by_name);
    g_string_chunk_free(self->strings);
    g_free(self);
}

char *result_full_name(const TestResult *result) {
    return result->group ? g_strconcat(result->group, ".", result->name, NULL) : g_strdup(result->name);
}

static const char *keep(Results *self, const char *text) {
    return text && *text ? g_string_chunk_insert(self->strings, text) : NULL;
}

static void merge(Results *self, TestResult *known, const TestResult *again, const char *name) {
    if ((known->outcome == OUTCOME_PASS && again->outcome == OUTCOME_FAIL) ||
        (known->outcome == OUTCOME_FAIL && again->outcome == OUTCOME_PASS)) {
        feedback_warn(self->feedback, "'%s' is reported both as passed and as failed; it counts as failed",
                      name);
    }
    if (known->outcome != OUTCOME_FAIL && again->outcome != OUTCOME_SKIP &&
        (known->outcome != OUTCOME_FLAKY || again->outcome == OUTCOME_FAIL)) {
        *known = *again;
    }
}

void results_add(Results *self, TestResult result) {
    result.group = keep(self, result.group);
    result.name = g_string_chunk_insert(self->strings, result.name);
    result.message = keep(self, result.message);
    result.stack = keep(self, result.stack);
    result.parameter = keep(self, result.parameter);
    g_autofree char *name = result_full_name(&result);
    uint32_t index = GPOINTER_TO_UINT(g_hash_table_lookup(self->by_name, name)) - 1;
    if (index != NO_INDEX) {
        merge(self, &g_array_index(self->items, TestResult, index), &result, name);
    } else {
        g_array_append_val(self->items, result);
        g_hash_table_insert(self->by_name, g_steal_pointer(&name), GUINT_TO_POINTER(self->items->len));
    }
}

uint32_t results_parent(const Results *self, uint32_t index) {
    /* A subtest's own name may hold slashes too. */
    enum { MAX_SLASHES = 8 };
    g_autofree char *name = result_full_name(results_at(self, index));
    uint32_t parent = NO_INDEX;
    char *slash = NULL;
    for (int i = 0; i < MAX_SLASHES && parent == NO_INDEX && (slash = strrchr(name, '/')); i++) {
        *slash = '\0';
        parent = GPOINTER_TO_UINT(g_hash_table_lookup(self->by_name, name)) - 1;
    }
    return parent;
}
