/* What a failing test says of its failure: the statement that failed, and the two values that it compared. */
#pragma once

#include "spectrum/sources.h"

/* The innermost statement of the test's own file that was running when it failed, or NULL. */
const SyntaxNode *failed_statement(const Test *test, Sources *sources);

/* The two sides of the comparison that a message reports, as a list that ends in NULL; or NULL where it
 * reports none. Frameworks and authors disagree on which side is the expected one. */
char **compared_texts(const char *message);
