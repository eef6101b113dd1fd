/* Features from names: people name a test after the file and the function that it is meant to try. */
#include <math.h>
#include <string.h>

#include "rank/features/features.h"
#include "rank/features/naming.h"
#include "rank/features/stems.h"
#include "spectrum/test_name.h"

enum { FAILURES_READ = 64 };

typedef struct {
    GArray *suite; /* its class or file */
    GArray *title; /* its method or function */
    GArray *message;
} TestWords;

static TestWords test_words(const Test *test) {
    return (TestWords){base_words(test->name, test_name_suite(test->name)), title_words(test->name),
                       stems_of(test->message ? test->message : "", -1)};
}

static float overlap(const GArray *a, const GArray *b) {
    guint common = stems_common(a, b);
    return a->len && b->len ? (float)common / (float)(a->len + b->len - common) : NAN;
}

static float share_named(const GArray *subject, const GArray *words) {
    return subject->len && words->len ? (float)stems_common(subject, words) / (float)subject->len : NAN;
}

enum { SUITE_FILE, TITLE_FILE, TITLE_FUNCTION, FUNCTION_NAMED, SUITE_FUNCTION, MESSAGE_FUNCTION, MATCHES };

static void match_routine(const Element *element, const TestWords *tests, size_t test_count,
                          float (*best)[MATCHES]) {
    g_autofree char *bare = bare_function(element->function);
    g_autoptr(GArray) function = stems_of(bare, -1);
    g_autoptr(GArray) file =
        element->file ? base_words(element->file, strlen(element->file)) : stems_of("", 0);
    for (size_t i = 0; i < test_count; i++) {
        best[i][SUITE_FILE] = overlap(tests[i].suite, file);
        best[i][TITLE_FILE] = share_named(file, tests[i].title);
        best[i][TITLE_FUNCTION] = overlap(tests[i].title, function);
        best[i][FUNCTION_NAMED] = share_named(function, tests[i].title);
        best[i][SUITE_FUNCTION] = share_named(function, tests[i].suite);
        best[i][MESSAGE_FUNCTION] = share_named(function, tests[i].message);
    }
}

static void add_matches(RankerFeatures *self, const TestWords *tests, size_t test_count) {
    static const char *const names[MATCHES] = {"suite_file",     "title_file",     "title_function",
                                               "function_named", "suite_function", "message_function"};
    const Analysis *analysis = self->analysis;
    float *columns[MATCHES];
    for (int m = 0; m < MATCHES; m++) {
        columns[m] = feature_add(self, names[m], NAN);
    }
    float matches[FAILURES_READ][MATCHES];
    uint32_t routine = NO_INDEX;
    for (uint32_t row = 0; row < self->count; row++) {
        uint32_t index = self->elements[row];
        const Element *element = &analysis->evidence->spectrum->elements[index];
        if (routine != analysis->layout->positions[index].routine) {
            routine = analysis->layout->positions[index].routine;
            match_routine(element, tests, test_count, matches);
        }
        for (uint64_t runs = columns_element(analysis->columns, index)[0]; runs; runs &= runs - 1) {
            int test = __builtin_ctzll(runs);
            for (int m = 0; m < MATCHES; m++) {
                columns[m][row] = fmaxf(columns[m][row], matches[test][m]);
            }
        }
    }
    for (int m = SUITE_FILE; m <= TITLE_FUNCTION; m++) {
        float best = 0;
        for (uint32_t row = 0; row < self->count; row++) {
            best = fmaxf(best, columns[m][row]);
        }
        g_autofree char *name = g_strconcat(names[m], "_behind", NULL);
        float *behind = feature_add(self, name, NAN);
        for (uint32_t row = 0; row < self->count; row++) {
            behind[row] = best - columns[m][row];
        }
    }
}

static void add_function_kinds(RankerFeatures *self) {
    float *constructor = feature_add(self, "in_constructor", NAN);
    float *accessor = feature_add(self, "in_accessor", NAN);
    float *printer = feature_add(self, "in_printer", NAN);
    const char *last = NULL;
    for (uint32_t row = 0; row < self->count; row++) {
        const Element *element = &self->analysis->evidence->spectrum->elements[self->elements[row]];
        if (element->function && element->function == last) {
            constructor[row] = constructor[row - 1];
            accessor[row] = accessor[row - 1];
            printer[row] = printer[row - 1];
        } else if (element->function) {
            g_autofree char *bare = bare_function(element->function);
            bool is_java = element->file && g_str_has_suffix(element->file, ".java");
            constructor[row] =
                bare[0] == '<' || g_str_equal(bare, "__init__") || (is_java && g_ascii_isupper(bare[0]));
            accessor[row] = g_str_has_prefix(bare, "get") || g_str_has_prefix(bare, "set");
            /* A failed assertion prints its objects, so failing tests alone run these. */
            printer[row] = g_strv_contains((const char *[]){"__repr__", "__str__", "toString", NULL}, bare);
        }
        last = element->function;
    }
}

/* A suite's own subject is what its tests run and other suites' tests do not. */
static void add_suite_affinity(RankerFeatures *self, size_t failure_count) {
    const Spectrum *spectrum = self->analysis->evidence->spectrum;
    g_autoptr(GHashTable) suites = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (size_t i = 0; i < failure_count; i++) {
        const char *name = spectrum->tests[self->analysis->columns->failing[i]].name;
        g_hash_table_add(suites, g_strndup(name, test_name_suite(name)));
    }
    g_autoptr(GArray) siblings = g_array_new(false, false, sizeof(uint32_t));
    for (uint32_t i = 0; i < spectrum->test_count; i++) {
        g_autofree char *suite = g_strndup(spectrum->tests[i].name, test_name_suite(spectrum->tests[i].name));
        if (spectrum->tests[i].outcome == OUTCOME_PASS && *suite && g_hash_table_contains(suites, suite)) {
            g_array_append_val(siblings, i);
        }
    }
    float *sibling_share = feature_add(self, "sibling_share", NAN);
    float *strangers = feature_add(self, "stranger_share", NAN);
    g_autofree uint32_t *counts = g_new0(uint32_t, spectrum->element_count);
    tally_tests(spectrum, (const uint32_t *)siblings->data, siblings->len, counts);
    for (uint32_t row = 0; siblings->len && row < self->count; row++) {
        Tally tally = self->analysis->evidence->tallies[self->elements[row]];
        float among_siblings = (float)counts[self->elements[row]];
        sibling_share[row] = among_siblings / (float)siblings->len;
        strangers[row] = ((float)tally.passed - among_siblings) / (float)(tally.passed + tally.failed);
    }
}

void add_name_features(RankerFeatures *self) {
    const Columns *columns = self->analysis->columns;
    size_t count = MIN(columns->failing_count, FAILURES_READ);
    TestWords tests[FAILURES_READ];
    for (size_t i = 0; i < count; i++) {
        tests[i] = test_words(&self->analysis->evidence->spectrum->tests[columns->failing[i]]);
    }
    add_matches(self, tests, count);
    add_function_kinds(self);
    add_suite_affinity(self, count);
    for (size_t i = 0; i < count; i++) {
        g_array_unref(tests[i].suite);
        g_array_unref(tests[i].title);
        g_array_unref(tests[i].message);
    }
}
