/* Puts many mutations of a C, C++ or Java file into one text, so that one build serves them all. The
 * environment variable FAULTLINE_MUTANT then chooses a mutant by its number, and without it the code does
 * what it did. */
#pragma once

#include "mutate/mutation.h"

#define MUTANT_VARIABLE "FAULTLINE_MUTANT"

/* Tells whether the mutation can share a build with others. */
bool mutation_can_combine(const Mutation *self, const SyntaxTree *tree);

typedef struct {
    const Mutation *mutation;
    unsigned number; /* above 0 */

    /* Set by mutations_combine, to tell which mutant a compiler's error is about. They are 0 where the
     * mutation was left out because it overlaps another's statement. */
    uint32_t first_line, last_line;               /* of its own code */
    uint32_t first_shared_line, last_shared_line; /* of the original code that it stands in for */
} CombinedMutant;

/* Each of the mutations must be one that can combine. `mutants` is put in the order of the text. */
GString *mutations_combine(const SyntaxTree *tree, CombinedMutant *mutants, unsigned count);
