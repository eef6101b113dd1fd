/* What the commands that diagnose a run share: their options, and printing the result. */
#pragma once

#include "cli/attribute_options.h"
#include "report/diagnosis.h"
#include "workflow/diagnoser.h"

/* Declare as `g_auto(DiagnosisOptions) options = {0}`. */
typedef struct {
    char *method;
    char *granularity;
    char *source_root;
    char *model;
    char **later_paths;
    AttributeOptions attributes;
    Diagnoser diagnoser; /* ready after diagnosis_options_check */
} DiagnosisOptions;

void diagnosis_options_add(DiagnosisOptions *self, Invocation *call);
void diagnosis_options_clear(DiagnosisOptions *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(DiagnosisOptions, diagnosis_options_clear)

/* Adds --then. */
void diagnosis_options_add_steps(DiagnosisOptions *self, Invocation *call);

/* Checks the options, and sets up the diagnoser. Call it after invocation_parse, before any slow work. */
bool diagnosis_options_check(DiagnosisOptions *self, GError **error);

/* Diagnoses and prints, in any of DIAGNOSIS_FORMATS. It is no error that no test fails. */
bool print_diagnosis(Invocation *call, Diagnoser *diagnoser, const Spectrum *spectrum, GError **error);
