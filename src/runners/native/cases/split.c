/* Each program is asked for its cases once, and again for each test that selects some of them. */
#include "runners/native/cases/split.h"

#include "base/process.h"
#include "c/exchange.h"
#include "runners/native/cases/listings.h"
#include "runners/native/cases/parameters.h"
#include "runners/native/inputs/executor.h"

#include <string.h>

typedef struct {
    GPtrArray *cases;
    GHashTable *by_selector;
} Listing;

typedef struct {
    const Build *build;
    GHashTable *listings; /* of all cases, by Product */
    GPtrArray *result;
} Splitter;

static void free_listing(void *data) {
    Listing *self = data;
    g_hash_table_unref(self->by_selector);
    g_ptr_array_unref(self->cases);
    g_free(self);
}

/* A report file would be written by many cases at once. */
static char **with_arguments(char *const *argv, const char *first, const char *second) {
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    for (; *argv; argv++) {
        if (!g_str_has_prefix(*argv, "--gtest_output")) {
            g_strv_builder_add(words, *argv);
        }
    }
    g_strv_builder_add_many(words, first, second, NULL);
    return g_strv_builder_end(words);
}

/* A program that fails to list its cases has none, and is run whole. */
static GPtrArray *list_cases(const Splitter *self, const Framework *framework, char *const *argv,
                             const TestSettings *settings, GError **error) {
    g_auto(GStrv) command = with_arguments(argv, framework->list_arguments[0], framework->list_arguments[1]);
    g_autofree const char **environment =
        test_environment(self->build, settings, (const char *[]){CASE_VARIABLE "=", NULL});
    ProcessSpec spec = {(const char *const *)command, environment, settings->folder};
    g_autoptr(GString) text = g_string_new(NULL);
    ProcessEnd end = {0};
    bool listed = process_capture(&spec, RUN_DEFAULT_TIMEOUT, text,
                                  framework->lists_on_standard_error ? text : NULL, &end, NULL) &&
                  !end.signal;
    if (process_interrupted(error)) {
        return NULL;
    }
    GPtrArray *cases = framework->parse_listing(text->str);
    if (!listed || (end.status != 0 && !framework->exits_with_count)) {
        g_ptr_array_set_size(cases, 0);
    }
    return cases;
}

static const Listing *listing_of(Splitter *self, const Product *program, const TestCase *test,
                                 GError **error) {
    Listing *listing = g_hash_table_lookup(self->listings, program);
    GPtrArray *cases = listing ? NULL
                               : list_cases(self, program->framework, (char *[]){test->argv[0], NULL},
                                            test->settings, error);
    if (cases) {
        listing = g_new(Listing, 1);
        *listing = (Listing){cases, g_hash_table_new(g_str_hash, g_str_equal)};
        for (unsigned i = 0; i < cases->len; i++) {
            ListedCase *listed = cases->pdata[i];
            g_hash_table_insert(listing->by_selector, listed->selector ? listed->selector : listed->name,
                                listed);
        }
        g_hash_table_insert(self->listings, (void *)program, listing);
    }
    return listing;
}

static void copy_parameters(TestCase *test, const ListedCase *listed) {
    g_ptr_array_extend(test->parameters, listed->parameters, (GCopyFunc)(void (*)(void))g_strdup, NULL);
}

/* A verdict that is drawn from the whole program's output or status cannot be shared out. */
static bool can_split(const TestCase *test, const Framework *framework) {
    const TestSettings *settings = test->settings;
    bool can = !settings->must_fail && settings->pass_patterns->len == 0 &&
               !test_case_compares_output(test) && settings->fixtures_set_up->len == 0 &&
               settings->fixtures_cleaned->len == 0 && !settings->disabled && !test->standard_input &&
               test->status == 0;
    for (char **word = test->argv + 1; *word && framework->forbids_split; word++) {
        can = can && !g_regex_match_simple(framework->forbids_split, *word, G_REGEX_RAW, 0);
    }
    return can;
}

static void add_cases(Splitter *self, const TestCase *whole, const Framework *framework,
                      const GPtrArray *cases) {
    TestSettings *settings = whole->settings;
    g_clear_pointer(&settings->rerun, g_free);
    g_autoptr(GRegex) skipped =
        framework->case_skipped ? g_regex_new(framework->case_skipped, G_REGEX_RAW, 0, NULL) : NULL;
    g_autoptr(Rehearsal) rehearsal = framework->verdict_line ? rehearsal_new(framework->verdict_line) : NULL;
    for (const char *const *setting = framework->case_settings; *setting; setting++) {
        g_ptr_array_add(settings->environment, g_strdup(*setting));
    }
    bool runs_disabled = g_strv_contains((const char *const *)whole->argv, "--gtest_also_run_disabled_tests");
    for (unsigned i = 0; i < cases->len; i++) {
        const ListedCase *listed = cases->pdata[i];
        g_autofree char *name = g_strconcat(whole->name, ": ", listed->name, NULL);
        TestCase *test = test_case_new(name, with_arguments(whole->argv, listed->selector, NULL), settings);
        test->disabled = listed->disabled && !runs_disabled;
        test->skipped = skipped ? g_regex_ref(skipped) : NULL;
        if (rehearsal) {
            test->number = i + 1;
            test->rehearsal = g_rc_box_acquire(rehearsal);
            g_ptr_array_add(rehearsal->names, g_strdup(listed->name));
        }
        copy_parameters(test, listed);
        g_ptr_array_add(self->result, test);
    }
}

/* Sets `split` if the test's cases have taken its place. */
static bool split_test(Splitter *self, const Product *program, TestCase *test, bool *split, GError **error) {
    const Listing *all = listing_of(self, program, test, error);
    if (!all) {
        return false;
    }
    for (char **word = test->argv + 1; *word; word++) {
        const ListedCase *only = g_hash_table_lookup(all->by_selector, *word);
        if (only) {
            copy_parameters(test, only);
            return true;
        }
    }
    if (!can_split(test, program->framework)) {
        return true;
    }
    g_autoptr(GPtrArray) cases = test->argv[1] || test->settings->environment->len > 0
                                     ? list_cases(self, program->framework, test->argv, test->settings, error)
                                     : g_ptr_array_ref(all->cases);
    if ((*split = cases && cases->len > 0)) {
        add_cases(self, test, program->framework, cases);
    }
    return cases != NULL;
}

GPtrArray *split_tests(const Build *build, GPtrArray *products, GPtrArray *tests, GError **error) {
    g_autoptr(GPtrArray) result = test_cases_new();
    g_autoptr(GHashTable) listings = g_hash_table_new_full(NULL, NULL, NULL, free_listing);
    Splitter splitter = {build, listings, result};
    bool wanted = g_strcmp0(build->job->options->split, "none") != 0;
    for (unsigned i = 0; i < tests->len; i++) {
        TestCase *test = tests->pdata[i];
        const Product *program = products_get(products, test->argv[0]);
        bool split = false;
        if (program && program->framework && wanted) {
            if (!split_test(&splitter, program, test, &split, error)) {
                return NULL;
            }
        } else if (program && test->parameters->len == 0 && !test->input) {
            parameters_from_arguments(test, build->job->options->root);
        }
        if (!split) {
            g_ptr_array_add(result, g_steal_pointer(&tests->pdata[i]));
        }
    }
    return g_steal_pointer(&result);
}
