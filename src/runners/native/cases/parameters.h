/* A test's parameters, from the text in which they reach us. Each function appends names and values in turn.
 */
#pragma once

#include "runners/native/inputs/test_case.h"

/* From a value as GoogleTest prints it. A tuple or a list of fields, such as `(1, "a")` or `{x=1, y=2}`,
 * gives a parameter for each part; parts without a name are numbered after `name`. */
void parameters_from_value(GPtrArray *parameters, const char *name, const char *value);

/* From the case's arguments: one each if all read NAME=VALUE, else one called "args". The first argument that
 * names a file becomes the case's input. */
void parameters_from_arguments(TestCase *test, const char *root);

/* The first of the case's arguments that names a file, or NULL. */
char *first_file_argument(const TestCase *test);
