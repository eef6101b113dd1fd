/* Prints the patches of `faultline suggest`. */
#pragma once

#include "experiment/mutants/search.h"
#include "report/output.h"

/* As text or JSON. */
void report_patches(const Output *out, const Suggestions *found);

/* Every mutation of a file, a JSON object a line: its kind, line and weight, and the bytes that it replaces.
 */
void report_mutations(const Output *out, const SyntaxTree *tree);
