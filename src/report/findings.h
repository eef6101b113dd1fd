/* Writes failure conditions as text, CSV or JSON. */
#pragma once

#include "report/output.h"
#include "rules/findings.h"
#include "spectrum/sources.h"

typedef struct {
    bool tree;
    bool confusion;
    Sources *sources;
} FindingsView;

/* CSV has the rules alone; JSON always has the confusion matrix, and the tree if the view asks for it. */
void report_findings(const Output *out, const Findings *findings, FindingsView view);

/* The text form of report_findings. */
void report_findings_text(const Output *out, const Findings *findings, FindingsView view);
