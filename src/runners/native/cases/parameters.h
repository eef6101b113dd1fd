/* A test's parameters, from the text in which they reach us. Each function appends names and values in turn.
 */
#pragma once

#include "base/error.h"

/* From a value as GoogleTest prints it. A tuple or a list of fields, such as `(1, "a")` or `{x=1, y=2}`,
 * gives a parameter for each part; parts without a name are numbered after `name`. */
void parameters_from_value(GPtrArray *parameters, const char *name, const char *value);

/* From a command's arguments: one each if all read NAME=VALUE, else one called "args". */
void parameters_from_arguments(GPtrArray *parameters, char *const *arguments);

/* The first of the arguments that names a file from `folder`, or NULL. */
char *first_file_argument(char *const *arguments, const char *folder);
