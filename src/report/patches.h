/* Prints the patches of `faultline suggest`. */
#pragma once

#include "experiment/mutants/suggestions.h"
#include "report/output.h"

/* As text or JSON. */
void report_patches(const Output *out, const Suggestions *found);

/* For the end of a diagnosis: tells of the best patch that is stored, or of the command where evidence is not
 * strong. */
void report_patch_hint(const Output *out, const Diagnosis *diagnosis);

/* Every mutation of a file, a JSON object a line: its kind, line and weight, and the bytes that it replaces.
 */
void report_mutations(const Output *out, const SyntaxTree *tree);
