/* Finds where a test is written, from its title. Asking the framework would take a stack trace for each test.
 */
#pragma once

#include "source/syntax/outline.h"

typedef struct TestPlaces TestPlaces;

TestPlaces *test_places_new(const char *root);
void test_places_free(TestPlaces *self);

/* The call in the file `path` that declares the test, or NULL. `full_title` has the titles of its suites
 * first. The node lasts until the next call. */
const SyntaxNode *test_places_find(TestPlaces *self, const char *path, const char *title,
                                   const char *full_title);
