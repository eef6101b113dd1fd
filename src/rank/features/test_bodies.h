/* Finds the source of a test, so that the ranker can see what it mentions and calls. */
#pragma once

#include "spectrum/sources.h"

/* The body of the test's function, or NULL where it cannot be found. It belongs to `sources`. Unless `path`
 * is NULL, it takes the name of the file, to be freed. */
const SyntaxNode *test_body(const Test *test, Sources *sources, char **path);
