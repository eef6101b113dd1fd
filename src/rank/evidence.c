/* Evidence is assembled here alone, so that the ranker is trained on just what it will later be given. */
#include "rank/evidence.h"

Evidence *evidence_new(const Spectrum *spectrum, const char *source_root, Feedback *feedback) {
    Evidence *self = g_new(Evidence, 1);
    *self = (Evidence){
        spectrum, tally_elements(spectrum), sources_new(source_root ? source_root : spectrum->root),
        feedback, .rules = RULE_DEFAULTS,   .observations = observations_read(spectrum)};
    return self;
}

void evidence_free(Evidence *self) {
    g_free((Tally *)self->tallies);
    sources_free(self->sources);
    attributes_free((Attributes *)self->attributes);
    observations_free(self->observations);
    g_free(self);
}

bool evidence_add_attributes(Evidence *self, AttributeSources *sources, GError **error) {
    if (!self->attributes) {
        self->attributes = attributes_gather(self->spectrum, sources, self->feedback, error);
    }
    return self->attributes != NULL;
}
