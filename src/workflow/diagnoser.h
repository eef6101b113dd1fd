/* Turns a run into a diagnosis, by the method and settings that a command was given. It gathers the evidence
 * about each run once, however often that run is ranked. */
#pragma once

#include "rank/diagnosis.h"

/* Declare as `g_auto(Diagnoser) diagnoser = {0}`, and fill in the settings, which it does not own. */
typedef struct {
    Method method;
    Granularity granularity;
    const char *source_root; /* NULL: the run's own */
    const char *model_path;  /* NULL: the built-in ranker */
    AttributeSources *attributes;
    RuleOptions rules;
    Feedback *feedback;

    /* Private. */
    GPtrArray *later;    /* Spectrum */
    GPtrArray *gathered; /* Evidence */
} Diagnoser;

void diagnoser_clear(Diagnoser *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Diagnoser, diagnoser_clear)

/* Loads the run at `path`, or the last one. `later_paths`, which may be NULL, are runs made after a fix: the
 * ranking of what they newly cover is appended. */
Spectrum *diagnoser_load(Diagnoser *self, const char *path, char *const *later_paths, GError **error);

/* Call it after a note was added to the run, while there is no diagnosis of it: the note may name new places.
 */
void diagnoser_take_notes(Diagnoser *self, Spectrum *spectrum);

/* The evidence about a run, which `self` owns. */
const Evidence *diagnoser_gather(Diagnoser *self, const Spectrum *spectrum, bool needs_attributes,
                                 GError **error);

/* Fails where no test fails. The diagnosis must be freed before `self` and `spectrum` are. */
Diagnosis *diagnoser_diagnose(Diagnoser *self, const Spectrum *spectrum, GError **error);
