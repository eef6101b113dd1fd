/* Declares the options on attributes and rules, and checks their ranges before any slow work starts. */
#include "cli/attribute_options.h"

#include <unistd.h>

void attribute_options_add_sources(AttributeOptions *self, Invocation *call) {
    self->rules = RULE_DEFAULTS;
    self->min_tests = (int)self->rules.min_tests;
    self->min_leaf = (int)self->rules.tree.min_rows;
    const GOptionEntry entries[] = {
        {"attributes", 0, 0, G_OPTION_ARG_FILENAME, &self->sources.table,
         "Read the tests' attributes from CSV or ARFF", "FILE"},
        {"categories", 0, 0, G_OPTION_ARG_FILENAME, &self->sources.categories,
         "Describe the tests by these categories", "FILE"},
        {"inputs", 0, 0, G_OPTION_ARG_FILENAME, &self->sources.inputs,
         "Find each test's input here, in a file of its name", "DIR"},
        {"derive", 0, 0, G_OPTION_ARG_NONE, &self->derive,
         "Take the attributes as raw values, and derive categories", NULL},
        {0},
    };
    invocation_add_options(call, entries);
}

void attribute_options_add(AttributeOptions *self, Invocation *call) {
    attribute_options_add_sources(self, call);
    const GOptionEntry entries[] = {
        {"min-tests", 0, 0, G_OPTION_ARG_INT, &self->min_tests, "Select rules with more tests than this (10)",
         "N"},
        {"min-accuracy", 0, 0, G_OPTION_ARG_DOUBLE, &self->rules.min_accuracy,
         "Select rules that are right more often than this (0.8)", "SHARE"},
        {"confidence", 0, 0, G_OPTION_ARG_DOUBLE, &self->rules.tree.confidence,
         "Prune the tree more with a lower value (0.25)", "P"},
        {"min-leaf", 0, 0, G_OPTION_ARG_INT, &self->min_leaf,
         "Split only where two branches get this many tests (2)", "N"},
        {"unpruned", 0, 0, G_OPTION_ARG_NONE, &self->unpruned, "Do not prune the tree", NULL},
        {0},
    };
    invocation_add_options(call, entries);
}

void attribute_options_clear(AttributeOptions *self) {
    g_free(self->sources.table);
    g_free(self->sources.categories);
    g_free(self->sources.inputs);
    g_clear_pointer(&self->sources.read_ahead, attribute_file_free);
}

bool attribute_options_check(AttributeOptions *self, GError **error) {
    if (self->min_tests < 0 || self->min_leaf < 1) {
        return fail(error, "%s",
                    self->min_tests < 0 ? "--min-tests takes 0 or more" : "--min-leaf takes 1 or more");
    }
    if (!(self->rules.min_accuracy >= 0 && self->rules.min_accuracy < 1)) {
        return fail(error, "--min-accuracy takes a share from 0 to below 1, such as 0.8");
    }
    if (!(self->rules.tree.confidence > 0 && self->rules.tree.confidence <= 0.5)) {
        return fail(error, "--confidence takes a number above 0 and up to 0.5");
    }
    if (self->derive && self->sources.categories) {
        return fail(error, "--categories takes the place of derived categories; give it or --derive");
    }
    self->sources.derive |= self->derive;
    self->rules.min_tests = (size_t)self->min_tests;
    self->rules.tree.min_rows = self->min_leaf;
    self->rules.tree.prune = !self->unpruned;
    const char *paths[] = {self->sources.table, self->sources.categories, self->sources.inputs};
    for (size_t i = 0; i < G_N_ELEMENTS(paths); i++) {
        if (paths[i] && !g_str_equal(paths[i], "-") && access(paths[i], R_OK) != 0) {
            return fail_errno(error, paths[i], "read");
        }
    }
    return true;
}

Attributes *attribute_options_gather(AttributeOptions *self, const Spectrum *spectrum, Feedback *feedback,
                                     GError **error) {
    return attribute_options_check(self, error) ? attributes_gather(spectrum, &self->sources, feedback, error)
                                                : NULL;
}
