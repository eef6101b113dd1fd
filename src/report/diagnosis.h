/* Writes a diagnosis in the output's format. */
#pragma once

#include "rank/diagnosis.h"
#include "report/output.h"

enum { DIAGNOSIS_FORMATS = FORMATS_USUAL | FORMAT_SARIF | FORMAT_QUICKFIX | FORMAT_MARKDOWN };

void report_diagnosis(const Output *out, const Diagnosis *diagnosis);

/* "path:line" where the source is found or the name is unwieldy, else the element's name. */
char *report_place(const Diagnosis *diagnosis, uint32_t element);

/* The innermost places on the stack when the test failed; "" where none is known. */
char *report_stack(const Diagnosis *diagnosis, const Test *test);

/* The place and the code at which the test itself stood when it failed, or NULL. */
char *report_failing_line(const Diagnosis *diagnosis, const Test *test);

/* What stands in for the marks of a bug that has none: the places at the head of its ranking. Else NULL. */
char *report_leads(const Diagnosis *diagnosis, const ProbableBug *bug);

const char *confidence_name(Confidence confidence);

/* Whether a summary is of the probable bugs, rather than of the ranking. */
bool report_shows_bugs(const Output *out, const Diagnosis *diagnosis);

/* The writers behind report_diagnosis, a file each. */
void report_diagnosis_text(const Output *out, const Diagnosis *diagnosis);
void report_diagnosis_csv(const Output *out, const Diagnosis *diagnosis);
void report_diagnosis_json(const Output *out, const Diagnosis *diagnosis);
void report_diagnosis_places(const Output *out, const Diagnosis *diagnosis);
void report_diagnosis_markdown(const Output *out, const Diagnosis *diagnosis);
