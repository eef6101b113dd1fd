/* Writes a diagnosis in the output's format. */
#pragma once

#include "localize/diagnosis.h"
#include "report/output.h"

enum { DIAGNOSIS_FORMATS = FORMATS_USUAL };

void report_diagnosis(const Output *out, const Diagnosis *diagnosis);

/* "path:line" where the source is found or the name is unwieldy, else the element's name. */
char *report_place(const Diagnosis *diagnosis, uint32_t element);

/* The writers behind report_diagnosis, a file each. */
void report_diagnosis_text(const Output *out, const Diagnosis *diagnosis);
void report_diagnosis_csv(const Output *out, const Diagnosis *diagnosis);
void report_diagnosis_json(const Output *out, const Diagnosis *diagnosis);
