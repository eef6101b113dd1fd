#include "cli/diagnose.h"

#include "report/text.h"

void diagnoser_add_options(Diagnoser *self, Invocation *call) {
    const GOptionEntry entries[] = {
        {"method", 'm', 0, G_OPTION_ARG_FILENAME, &self->method, "Rank by auto, ochiai, tarantula, rubar...",
         "NAME"},
        {"by", 0, 0, G_OPTION_ARG_FILENAME, &self->granularity, "Rank each line, function or file", "UNIT"},
        {"source", 0, 0, G_OPTION_ARG_FILENAME, &self->source_root, "Look for the source files here", "DIR"},
        {0},
    };
    invocation_add_options(call, entries);
}

static void drop_evidence(Diagnoser *self) {
    g_clear_pointer(&self->tallies, g_free);
    g_clear_pointer(&self->sources, sources_free);
}

void diagnoser_clear(Diagnoser *self) {
    drop_evidence(self);
    g_free(self->method);
    g_free(self->granularity);
    g_free(self->source_root);
}

static bool choose(const Diagnoser *self, Method *method, Granularity *granularity, GError **error) {
    static const char *const units[] = {"line", "function", "file"};
    if (self->source_root && !g_file_test(self->source_root, G_FILE_TEST_IS_DIR)) {
        return fail_at(error, self->source_root, 0,
                       "there is no such folder; --source takes the root of the sources");
    }
    for (*granularity = 0; *granularity < G_N_ELEMENTS(units); ++*granularity) {
        if (!self->granularity || g_ascii_strcasecmp(self->granularity, units[*granularity]) == 0) {
            return method_find(self->method ? self->method : "ochiai", method, error);
        }
    }
    return fail(error, "--by takes line, function or file, not '%s'", self->granularity);
}

bool diagnoser_check(const Diagnoser *self, GError **error) {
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
    if (spectrum->caveat) {
        feedback_warn(call->feedback, "%s", spectrum->caveat);
    }
    drop_evidence(self);
    self->tallies = tally_elements(spectrum);
    self->sources = sources_new(self->source_root ? self->source_root : spectrum->root);
    Evidence evidence = {spectrum, self->tallies, self->sources, call->feedback};
    return diagnosis_new(&evidence, &method, granularity, error);
}

bool diagnoser_print(Diagnoser *self, Invocation *call, const Spectrum *spectrum, GError **error) {
    g_autoptr(Diagnosis) diagnosis = diagnoser_diagnose(self, call, spectrum, error);
    if (diagnosis) {
        report_diagnosis(&call->output, diagnosis);
    }
    return diagnosis != NULL;
}

bool diagnoser_conclude(Diagnoser *self, Invocation *call, const Spectrum *spectrum, GError **error) {
    if (spectrum->failed_count > 0) {
        return diagnoser_print(self, call, spectrum, error);
    }
    g_autofree char *news =
        spectrum->test_count
            ? g_strdup_printf("All tests pass (%u): there is no fault to locate.", spectrum->test_count)
            : g_strdup("No test passed or failed: there is no fault to locate.");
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
