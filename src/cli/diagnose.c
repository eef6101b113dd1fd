#include "cli/diagnose.h"

#include "rank/stepwise.h"
#include "report/text.h"
#include "store/load.h"

void diagnoser_add_options(Diagnoser *self, Invocation *call) {
    const GOptionEntry entries[] = {
        {"method", 'm', 0, G_OPTION_ARG_FILENAME, &self->method, "Rank by auto, ochiai, tarantula, rubar...",
         "NAME"},
        {"by", 0, 0, G_OPTION_ARG_FILENAME, &self->granularity, "Rank each line, function or file", "UNIT"},
        {"source", 0, 0, G_OPTION_ARG_FILENAME, &self->source_root, "Look for the source files here", "DIR"},
        {"ranker", 0, 0, G_OPTION_ARG_FILENAME, &self->model, "Rank with this model from train-ranker",
         "FILE"},
        {0},
    };
    invocation_add_options(call, entries);
    attribute_options_add(&self->attributes, call);
}

void diagnoser_add_steps(Diagnoser *self, Invocation *call) {
    const GOptionEntry entries[] = {
        {"then", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &self->later_paths,
         "Append the ranking of what this run, made after a fix, newly covers; may be repeated", "RUN"},
        {0},
    };
    invocation_add_options(call, entries);
}

static bool find_method(const Diagnoser *self, Method *method, GError **error) {
    return method_find(self->method ? self->method : "auto", method, error);
}

Spectrum *diagnoser_load(Diagnoser *self, const char *path, GError **error) {
    Method method;
    bool needs_attributes = find_method(self, &method, NULL) && method.needs_attributes;
    g_autoptr(Spectrum) first = needs_attributes ? attributes_load_run(path, &self->attributes.sources, error)
                                                 : load_spectrum(path, error);
    self->later = g_ptr_array_new_with_free_func((GDestroyNotify)spectrum_free);
    for (char **next = self->later_paths; first && next && *next; next++) {
        Spectrum *later = load_spectrum(*next, error);
        if (!later) {
            return NULL;
        }
        stepwise_adopt(first, later);
        g_ptr_array_add(self->later, later);
    }
    return g_steal_pointer(&first);
}

static void evidence_clear(void *pointer) {
    Evidence *evidence = pointer;
    g_free((Tally *)evidence->tallies);
    sources_free(evidence->sources);
    if (evidence->attributes) {
        attributes_free((Attributes *)evidence->attributes);
    }
}

bool diagnoser_gather(Diagnoser *self, Invocation *call, const Spectrum *spectrum, bool needs_attributes,
                      Evidence *found, GError **error) {
    if (!self->gathered) {
        self->gathered = g_array_new(false, false, sizeof(Evidence));
        g_array_set_clear_func(self->gathered, evidence_clear);
    }
    guint index = 0;
    while (index < self->gathered->len &&
           g_array_index(self->gathered, Evidence, index).spectrum != spectrum) {
        index++;
    }
    if (index == self->gathered->len) {
        if (spectrum->caveat) {
            feedback_warn(call->feedback, "%s", spectrum->caveat);
        }
        Evidence fresh = {spectrum,
                          tally_elements(spectrum),
                          sources_new(self->source_root ? self->source_root : spectrum->root),
                          call->feedback,
                          self->model,
                          .rules = self->attributes.rules};
        g_array_append_val(self->gathered, fresh);
    }
    Evidence *evidence = &g_array_index(self->gathered, Evidence, index);
    bool wanted = needs_attributes && spectrum->failed_count > 0;
    if (wanted && !evidence->attributes) {
        evidence->attributes = attribute_options_gather(&self->attributes, spectrum, call->feedback, error);
    }
    *found = *evidence;
    return !wanted || evidence->attributes;
}

void diagnoser_clear(Diagnoser *self) {
    g_clear_pointer(&self->gathered, g_array_unref);
    attribute_options_clear(&self->attributes);
    g_free(self->method);
    g_free(self->granularity);
    g_free(self->source_root);
    g_free(self->model);
    g_strfreev(self->later_paths);
    g_clear_pointer(&self->later, g_ptr_array_unref);
}

static bool choose(Diagnoser *self, Method *method, Granularity *granularity, GError **error) {
    static const char *const units[] = {"line", "function", "file"};
    if (self->source_root && !g_file_test(self->source_root, G_FILE_TEST_IS_DIR)) {
        return fail_at(error, self->source_root, 0,
                       "there is no such folder; --source takes the root of the sources");
    }
    for (*granularity = 0; *granularity < G_N_ELEMENTS(units); ++*granularity) {
        if (!self->granularity || g_ascii_strcasecmp(self->granularity, units[*granularity]) == 0) {
            return attribute_options_check(&self->attributes, error) && find_method(self, method, error);
        }
    }
    return fail(error, "--by takes line, function or file, not '%s'", self->granularity);
}

bool diagnoser_check(Diagnoser *self, GError **error) {
    Method method;
    Granularity granularity;
    return choose(self, &method, &granularity, error);
}

Diagnosis *diagnoser_diagnose(Diagnoser *self, Invocation *call, const Spectrum *spectrum, GError **error) {
    Method method;
    Granularity granularity = GRANULARITY_LINE;
    if (!choose(self, &method, &granularity, error)) {
        return NULL;
    }
    Evidence evidence;
    g_autoptr(Diagnosis) diagnosis =
        diagnoser_gather(self, call, spectrum, method.needs_attributes, &evidence, error)
            ? diagnosis_new(&evidence, &method, granularity, error)
            : NULL;
    if (!diagnosis || !self->later || self->later->len == 0) {
        return g_steal_pointer(&diagnosis);
    }
    g_autoptr(GArray) later = g_array_new(false, false, sizeof(Evidence));
    for (guint i = 0; i < self->later->len; i++) {
        if (!diagnoser_gather(self, call, self->later->pdata[i], method.needs_attributes, &evidence, error)) {
            return NULL;
        }
        g_array_append_val(later, evidence);
    }
    return stepwise_extend(diagnosis, &method, later, error) ? g_steal_pointer(&diagnosis) : NULL;
}

bool diagnoser_print(Diagnoser *self, Invocation *call, const Spectrum *spectrum, GError **error) {
    g_autoptr(Diagnosis) diagnosis = diagnoser_diagnose(self, call, spectrum, error);
    if (diagnosis) {
        report_diagnosis(&call->output, diagnosis);
    }
    return diagnosis != NULL;
}

static char *good_news(const Spectrum *spectrum) {
    unsigned flaky = 0;
    for (uint32_t i = 0; i < spectrum->set_aside_count; i++) {
        flaky += spectrum->set_aside[i].outcome == OUTCOME_FLAKY;
    }
    if (flaky) {
        return g_strdup_printf(
            "No test fails every time (%u passed, %u flaky). To rank the flaky failures, give --reruns 0.",
            spectrum->test_count, flaky);
    }
    return spectrum->test_count
               ? g_strdup_printf("All tests pass (%u): there is no fault to locate.", spectrum->test_count)
               : g_strdup("No test passed or failed: there is no fault to locate.");
}

bool diagnoser_conclude(Diagnoser *self, Invocation *call, const Spectrum *spectrum, GError **error) {
    if (spectrum->failed_count > 0) {
        return diagnoser_print(self, call, spectrum, error);
    }
    g_autofree char *news = good_news(spectrum);
    if (call->output.format == FORMAT_TEXT) {
        text_print(&call->output, STYLE_GREEN, "%s\n", news);
        return true;
    }
    feedback_remark(call->feedback, "%s", news);
    g_autoptr(GArray) none = g_array_new(false, false, 1);
    report_diagnosis(&call->output, &(Diagnosis){.evidence = {spectrum},
                                                 .method = "none",
                                                 .ranking = &(Ranking){0},
                                                 .bugs = none,
                                                 .unexplained = none});
    return true;
}
