/* Evidence is looked up by the address of its spectrum. */
#include "workflow/diagnoser.h"

#include "rank/stepwise.h"
#include "store/load.h"

void diagnoser_clear(Diagnoser *self) {
    g_clear_pointer(&self->gathered, g_ptr_array_unref);
    g_clear_pointer(&self->later, g_ptr_array_unref);
}

Spectrum *diagnoser_load(Diagnoser *self, const char *path, char *const *later_paths, GError **error) {
    g_autoptr(Spectrum) first = self->method.needs_attributes
                                    ? attributes_load_run(path, self->attributes, error)
                                    : load_spectrum(path, error);
    if (first) {
        causes_add_places(first);
    }
    self->later = g_ptr_array_new_with_free_func((GDestroyNotify)spectrum_free);
    for (; first && later_paths && *later_paths; later_paths++) {
        Spectrum *later = load_spectrum(*later_paths, error);
        if (!later) {
            return NULL;
        }
        stepwise_adopt(first, later);
        g_ptr_array_add(self->later, later);
    }
    return g_steal_pointer(&first);
}

void diagnoser_take_notes(Diagnoser *self, Spectrum *spectrum) {
    if (causes_add_places(spectrum)) {
        g_clear_pointer(&self->gathered, g_ptr_array_unref);
    }
    for (unsigned i = 0; self->gathered && i < self->gathered->len; i++) {
        Evidence *evidence = self->gathered->pdata[i];
        if (evidence->spectrum == spectrum && !evidence->observations) {
            evidence->observations = observations_read(spectrum);
        }
    }
}

static Evidence *find_evidence(Diagnoser *self, const Spectrum *spectrum) {
    if (!self->gathered) {
        self->gathered = g_ptr_array_new_with_free_func((GDestroyNotify)evidence_free);
    }
    for (unsigned i = 0; i < self->gathered->len; i++) {
        Evidence *evidence = self->gathered->pdata[i];
        if (evidence->spectrum == spectrum) {
            return evidence;
        }
    }
    if (spectrum->caveat) {
        feedback_warn(self->feedback, "%s", spectrum->caveat);
    }
    Evidence *evidence = evidence_new(spectrum, self->source_root, self->feedback);
    evidence->model_path = self->model_path;
    evidence->rules = self->rules;
    g_ptr_array_add(self->gathered, evidence);
    return evidence;
}

const Evidence *diagnoser_gather(Diagnoser *self, const Spectrum *spectrum, bool needs_attributes,
                                 GError **error) {
    Evidence *evidence = find_evidence(self, spectrum);
    bool wanted = needs_attributes && spectrum->failed_count > 0;
    return !wanted || evidence_add_attributes(evidence, self->attributes, error) ? evidence : NULL;
}

Diagnosis *diagnoser_diagnose(Diagnoser *self, const Spectrum *spectrum, GError **error) {
    const Method *method = &self->method;
    const Evidence *evidence = diagnoser_gather(self, spectrum, method->needs_attributes, error);
    g_autoptr(Diagnosis) diagnosis =
        evidence ? diagnosis_new(evidence, method, self->granularity, error) : NULL;
    if (!diagnosis || !self->later || self->later->len == 0) {
        return g_steal_pointer(&diagnosis);
    }
    g_autoptr(GArray) later = g_array_new(false, false, sizeof(Evidence));
    for (unsigned i = 0; i < self->later->len; i++) {
        evidence = diagnoser_gather(self, self->later->pdata[i], method->needs_attributes, error);
        if (!evidence) {
            return NULL;
        }
        g_array_append_vals(later, evidence, 1);
    }
    return stepwise_extend(diagnosis, method, later, error) ? g_steal_pointer(&diagnosis) : NULL;
}
