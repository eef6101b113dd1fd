/* The options are read as text, and become the settings of a Diagnoser once they are checked. */
#include "cli/diagnose.h"

#include "report/text.h"
#include "store/load.h"

void diagnosis_options_add(DiagnosisOptions *self, Invocation *call) {
    self->diagnoser.feedback = call->feedback;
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

void diagnosis_options_add_steps(DiagnosisOptions *self, Invocation *call) {
    const GOptionEntry entries[] = {
        {"then", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &self->later_paths,
         "Append the ranking of what this run, made after a fix, newly covers; may be repeated", "RUN"},
        {0},
    };
    invocation_add_options(call, entries);
}

void diagnosis_options_clear(DiagnosisOptions *self) {
    diagnoser_clear(&self->diagnoser);
    attribute_options_clear(&self->attributes);
    g_free(self->method);
    g_free(self->granularity);
    g_free(self->source_root);
    g_free(self->model);
    g_strfreev(self->later_paths);
}

static bool find_granularity(const char *name, Granularity *granularity, GError **error) {
    static const char *const units[] = {"line", "function", "file"};
    for (*granularity = 0; *granularity < G_N_ELEMENTS(units); ++*granularity) {
        if (!name || g_ascii_strcasecmp(name, units[*granularity]) == 0) {
            return true;
        }
    }
    return fail(error, "--by takes line, function or file, not '%s'", name);
}

bool diagnosis_options_check(DiagnosisOptions *self, GError **error) {
    Diagnoser *diagnoser = &self->diagnoser;
    if (self->source_root && !g_file_test(self->source_root, G_FILE_TEST_IS_DIR)) {
        return fail_at(error, self->source_root, 0,
                       "there is no such folder; --source takes the root of the sources");
    }
    bool ok = find_granularity(self->granularity, &diagnoser->granularity, error) &&
              attribute_options_check(&self->attributes, error) &&
              method_find(self->method ? self->method : "auto", &diagnoser->method, error);
    diagnoser->source_root = self->source_root;
    diagnoser->model_path = self->model;
    diagnoser->attributes = &self->attributes.sources;
    diagnoser->rules = self->attributes.rules;
    return ok;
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

bool print_diagnosis(Invocation *call, Diagnoser *diagnoser, const Spectrum *spectrum, GError **error) {
    if (spectrum->failed_count > 0) {
        g_autoptr(Diagnosis) diagnosis = diagnoser_diagnose(diagnoser, spectrum, error);
        if (diagnosis) {
            report_diagnosis(&call->output, diagnosis);
        }
        return diagnosis != NULL;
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
