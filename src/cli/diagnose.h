/* What the commands that diagnose a run share: their options, and the evidence that they gather. */
#pragma once

#include "cli/attribute_options.h"
#include "rank/diagnosis.h"
#include "report/diagnosis.h"

/* Declare as `g_auto(Diagnoser) diagnoser = {0}`. */
typedef struct {
    char *method;
    char *granularity;
    char *source_root;
    char *model;
    char **later_paths;
    AttributeOptions attributes;

    /* Private. */
    GPtrArray *later; /* Spectrum */
    GArray *gathered; /* Evidence, owned, for each run that was diagnosed */
} Diagnoser;

void diagnoser_add_options(Diagnoser *self, Invocation *call);
void diagnoser_clear(Diagnoser *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Diagnoser, diagnoser_clear)

/* Checks the options, for a command that has slow work to do before it diagnoses. */
bool diagnoser_check(Diagnoser *self, GError **error);

/* Adds --then, for a command that gets its run from diagnoser_load. */
void diagnoser_add_steps(Diagnoser *self, Invocation *call);

/* Loads the run at `path`, or the last one, and the runs of --then. */
Spectrum *diagnoser_load(Diagnoser *self, const char *path, GError **error);

/* Sets `found` to the evidence about a run, which `self` owns and gathers only once. */
bool diagnoser_gather(Diagnoser *self, Invocation *call, const Spectrum *spectrum, bool needs_attributes,
                      Evidence *found, GError **error);

/* Fails where no test fails. The diagnosis must be freed before `self` and `spectrum` are. */
Diagnosis *diagnoser_diagnose(Diagnoser *self, Invocation *call, const Spectrum *spectrum, GError **error);

/* Diagnoses and prints, in any of DIAGNOSIS_FORMATS. */
bool diagnoser_print(Diagnoser *self, Invocation *call, const Spectrum *spectrum, GError **error);

/* The same for a run that was just made, where it is no error that no test fails. */
bool diagnoser_conclude(Diagnoser *self, Invocation *call, const Spectrum *spectrum, GError **error);
